// Package web holds the pages that are embedded in the binary.
package web

import (
	_ "embed" // for the pages
	"html/template"
)

//go:embed setup.html
var setUp string

// SetUpPage makes the first admin. It is filled with a [SetUp].
var SetUpPage = template.Must(template.New("setup").Parse(setUp))

// SetUp is the state of the set-up page.
type SetUp struct {
	Token    string // empty if the form is not to be shown
	Username string
	Problem  string
	Done     bool
}
