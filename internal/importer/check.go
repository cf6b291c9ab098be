package importer

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/marquee/internal/input"
	"example.com/marquee/internal/notice"
	"example.com/marquee/models"
)

const (
	// maxBadRows is how many are listed before reading stops.
	maxBadRows = 20
	// maxIgnored is how many unknown names are reported.
	maxIgnored = 50
)

// BadRows is why a file was refused.
type BadRows struct {
	Rows []BadRow
}

// A BadRow is a line and what is wrong with it.
type BadRow struct {
	Line int
	Err  error
}

func (b *BadRows) full() bool { return len(b.Rows) >= maxBadRows }

func (b *BadRows) Error() string {
	var message strings.Builder
	message.WriteString("nothing was imported")
	for _, row := range b.Rows {
		fmt.Fprintf(&message, "\n  line %d: %v", row.Line, row.Err)
	}
	if b.full() {
		message.WriteString("\n  the rest of the file was not checked")
	}
	return message.String()
}

// A checker turns records into rows, and remembers what was wrong with them.
type checker struct {
	zone    *time.Location
	bad     BadRows
	ignored map[string]bool
	// lines holds where each notice was first met, by a hash of what it is matched on.
	lines map[[16]byte]int
}

func newChecker(zone *time.Location) *checker {
	return &checker{zone: zone, ignored: map[string]bool{}, lines: map[[16]byte]int{}}
}

func (c *checker) rows() int { return len(c.lines) }

// check reports whether the record is worth staging, which none is once one was bad.
func (c *checker) check(r record) (models.StagedNotice, bool) {
	edit, err := c.editOf(r)
	if err == nil {
		err = c.claim(edit, r.line)
	}
	if err != nil {
		c.bad.Rows = append(c.bad.Rows, BadRow{r.line, err})
		return models.StagedNotice{}, false
	}
	return models.StagedNotice{
		Line: r.line, ExternalID: edit.ExternalID.Value, Title: *edit.Title, Body: *edit.Body,
		Category: edit.Category, Pinned: edit.Pinned, Status: edit.Status,
		PublishAt: edit.PublishAt.Value, ExpireAt: edit.ExpireAt.Value, KeepsExpiry: !edit.ExpireAt.Given,
	}, len(c.bad.Rows) == 0
}

func (c *checker) editOf(r record) (edit notice.Edit, err error) {
	if r.err != nil {
		return edit, r.err
	}
	given := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		field, known := fieldsByName[nameKey.Replace(strings.ToLower(name))]
		if !known {
			if len(c.ignored) < maxIgnored {
				c.ignored[name] = true
			}
			continue
		}
		if given[field.name] {
			return edit, input.Invalid(field.name, "appears twice")
		}
		given[field.name] = true
		if err := field.read(&edit, r.values[name], c.zone); err != nil {
			return edit, input.Invalid(field.name, "%v", err)
		}
	}
	err = edit.CheckNew()
	return edit, err
}

// claim refuses a second row for one notice, since there is no telling which is meant.
func (c *checker) claim(edit notice.Edit, line int) error {
	identity, complaint := "text\x00"+*edit.Title+"\x00", "has the title and body of line %d; give each an external_id to keep both"
	if id := edit.ExternalID.Value; id != nil {
		identity, complaint = "id\x00"+*id, "has the external_id of line %d"
	} else {
		identity += *edit.Body
	}
	sum := sha256.Sum256([]byte(identity))
	if first, met := c.lines[[16]byte(sum[:])]; met {
		return fmt.Errorf(complaint, first)
	}
	c.lines[[16]byte(sum[:])] = line
	return nil
}
