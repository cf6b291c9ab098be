package handlers_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"example.com/marquee/internal/testenv"
)

// pageGuards is [guards] for the pages.
var pageGuards = map[string]string{
	"GET /":             everyone,
	"GET /admin/setup":  "", // only its own token opens it
	"POST /admin/setup": "",
}

func TestTheSetUpLinkMakesOneAdmin(t *testing.T) {
	s := newSite(t)
	token, err := s.node.Accounts.SetUpToken(t.Context())
	testenv.Check(t, err)
	s.Get("//admin/setup?token=9%s", token).Want(403)
	s.Get("//admin/setup?token=%s", token).Want(200)
	submit := func(name string) testenv.Reply {
		form := url.Values{"token": {token}, "username": {name}, "password": {testenv.Password}}
		return s.With("Content-Type", "application/x-www-form-urlencoded").Do("POST", "//admin/setup", form.Encode())
	}
	testenv.Equal(t, "markup in the form", strings.Contains(submit(`"><script>`).Want(422).Body, "<script>"), false)

	statuses := make([]string, 4)
	testenv.Together(len(statuses), func(i int) { statuses[i] = fmt.Sprint(submit(fmt.Sprint("admin", i)).Status) })
	testenv.Equal(t, "winners", strings.Count(strings.Join(statuses, " "), "200"), 1)
	s.Login(s.Admin().Get("/admin/users").Each("username")).Get("/admin/keys").Want(200)
	s.Do("POST", "/auth/setup", fields{"token": token, "username": "late", "password": testenv.Password}).Want(403)
	again, _ := s.node.Accounts.SetUpToken(t.Context())
	testenv.Equal(t, "another link", again, "")
}
