package importer

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/marquee/internal/input"
	"example.com/marquee/internal/notice"
)

// A field reads one value of a record. Its errors finish a sentence that begins with its name.
type field struct {
	name string
	read func(*notice.Edit, jsontext.Value, *time.Location) error
}

// nameKey makes publish_at, publishAt and "Publish At" one name, once they are in lower case.
var nameKey = strings.NewReplacer("_", "", " ", "", "-", "")

var fieldsByName = byName(
	field{"external_id", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error {
		return readText(v, &e.ExternalID.Value)
	}},
	field{"title", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error { return readText(v, &e.Title) }},
	field{"body", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error { return readText(v, &e.Body) }},
	field{"category", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error {
		err := readText(v, &e.Category)
		e.Category = cmp.Or(e.Category, new("")) // null clears it
		return err
	}},
	field{"status", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error { return readWord(v, &e.Status) }},
	field{"pinned", func(e *notice.Edit, v jsontext.Value, _ *time.Location) error { return readBool(v, &e.Pinned) }},
	field{"publish_at", func(e *notice.Edit, v jsontext.Value, zone *time.Location) error {
		return readTime(v, zone, &e.PublishAt)
	}},
	field{"expire_at", func(e *notice.Edit, v jsontext.Value, zone *time.Location) error {
		return readTime(v, zone, &e.ExpireAt)
	}},
)

func byName(fields ...field) map[string]field {
	named := map[string]field{}
	for _, f := range fields {
		named[nameKey.Replace(f.name)] = f
	}
	return named
}

// readText takes a number as it is written, because ids often come as numbers.
func readText(value jsontext.Value, into **string) error {
	if value.Kind() == '0' {
		*into = new(string(value))
	} else if json.Unmarshal(value, into) != nil {
		return errors.New("must be text")
	}
	return nil
}

// readWord is readText for a choice, in which case and spaces do not matter and blank is not given.
func readWord(value jsontext.Value, into **string) error {
	var text *string
	if err := readText(value, &text); err != nil || text == nil {
		return err
	}
	if word := strings.ToLower(strings.TrimSpace(*text)); word != "" {
		*into = &word
	}
	return nil
}

func readBool(value jsontext.Value, into **bool) error {
	if json.Unmarshal(value, into) == nil {
		return nil
	}
	*into = nil
	var word *string
	if err := readWord(value, &word); err == nil && word == nil {
		return nil
	} else if err == nil {
		switch *word {
		case "true", "yes", "y", "1":
			*into = new(true)
			return nil
		case "false", "no", "n", "0":
			*into = new(false)
			return nil
		}
	}
	return errors.New("must be true or false")
}

func readTime(value jsontext.Value, zone *time.Location, into *input.Optional[time.Time]) error {
	into.Given = true
	var text *string
	if err := readWord(value, &text); err != nil {
		return errDate
	} else if text == nil {
		return nil
	}
	t, err := parseDate(*text, zone)
	into.Value = &t
	return err
}
