package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/changes"
	"example.com/marquee/models"
)

// An insert ends at either of these.
const (
	valuesAtOnce = 1000
	bytesAtOnce  = 4 << 20
)

// What can be refused.
var (
	ErrNotEmpty     = errors.New("this installation has data; --force replaces all of it")
	ErrNodesServing = errors.New("this backup is of another installation, whose signing key a running node would not use; stop the nodes first")
)

// Options say what a restore may do.
type Options struct {
	// Overwrite allows replacing data.
	Overwrite bool
	// Serving says that nodes are running.
	Serving bool
}

// A Source is a backup whose header has been read.
type Source struct {
	lines *jsontext.Decoder
	made  header
}

// Open refuses a file that is not a backup.
func Open(file io.Reader) (s Source, err error) {
	plain, err := gzip.NewReader(file)
	if err == nil {
		s.lines = jsontext.NewDecoder(plain)
		err = json.UnmarshalDecode(s.lines, &s.made)
	}
	if err != nil || s.made.Format != formatName {
		return s, errors.New("this is not a file that `marquee backup` made")
	}
	return s, nil
}

// Restore replaces the installation with the backup, in one transaction, and returns the number of rows.
// When it returns, no node serves anything from before.
func (s Source) Restore(ctx context.Context, feed *changes.Feed, options Options) (rows int64, err error) {
	lines, made := s.lines, s.made
	if _, known, err := feed.DB.Schema(ctx); err != nil {
		return 0, err
	} else if made.Version > formatVersion || made.Schema > known {
		return 0, errors.New("this backup was made by a newer Marquee; upgrade first")
	}
	err = feed.Afresh(ctx, func(tx *models.Tx) error {
		tables, err := tx.Tables()
		if err := errors.Join(err, tx.AllowIdling(time.Minute)); err != nil { // the file may be on a slow disk
			return err
		}
		if full, err := tx.LockTables(tables); err != nil {
			return err
		} else if full && !options.Overwrite {
			return ErrNotEmpty
		}
		before, err := tx.Setting("secret")
		if err := errors.Join(err, tx.EmptyTables(tables)); err != nil {
			return err
		}
		if rows, err = load(tx, tables, lines); err != nil {
			return fmt.Errorf("nothing was restored: %w", err)
		}
		if after, err := tx.Setting("secret"); err == nil && after != before && options.Serving {
			return ErrNodesServing
		}
		return errors.Join(tx.ResumeIDs(), audit.Record(ctx, tx, "backup.restore", "installation", audit.Detail{"made_at": made.CreatedAt, "rows": rows}))
	})
	return rows, err
}

func load(tx *models.Tx, tables []string, lines *jsontext.Decoder) (rows int64, err error) {
	for {
		var next mark
		if err := json.UnmarshalDecode(lines, &next); err != nil {
			return 0, damaged(err)
		}
		if next.Rows != nil {
			// Reading to the end has gzip compare its checksum.
			if _, err := lines.ReadToken(); !errors.Is(err, io.EOF) {
				return 0, damaged(cmp.Or(err, errors.New("it goes on after its end")))
			} else if *next.Rows != rows {
				return 0, damaged(fmt.Errorf("it has %d of %d rows", rows, *next.Rows))
			}
			return rows, nil
		}
		if !slices.Contains(tables, next.Table) {
			return 0, fmt.Errorf("the backup has a table that this program does not know: %q", next.Table)
		}
		count, err := loadTable(tx, next, lines)
		if rows += count; err != nil {
			return 0, fmt.Errorf("%s: %w", next.Table, err)
		}
	}
}

// loadTable goes by the names of columns, so those that later migrations have added take their defaults.
func loadTable(tx *models.Tx, start mark, lines *jsontext.Decoder) (rows int64, err error) {
	existing, err := tx.Columns(start.Table)
	if err != nil {
		return 0, err
	}
	columns := make([]models.Column, len(start.Columns))
	for i, name := range start.Columns {
		at := slices.IndexFunc(existing, func(c models.Column) bool { return c.Name == name })
		if at < 0 {
			return 0, fmt.Errorf("the backup has a column that this program does not know: %q", name)
		}
		columns[i] = existing[at]
	}
	for lines.PeekKind() == '[' {
		var values []any
		for from := lines.InputOffset(); lines.PeekKind() == '[' && len(values) < valuesAtOnce && lines.InputOffset()-from < bytesAtOnce; rows++ {
			if values, err = appendRow(values, columns, lines); err != nil {
				return 0, damaged(err)
			}
		}
		if err := tx.InsertRows(start.Table, columns, values); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

func appendRow(values []any, columns []models.Column, lines *jsontext.Decoder) ([]any, error) {
	_, err := lines.ReadToken()
	for i := 0; i < len(columns) && err == nil; i++ {
		holder := columns[i].Holder()
		err = json.UnmarshalDecode(lines, holder)
		values = append(values, reflect.ValueOf(holder).Elem().Interface())
	}
	if err != nil {
		return nil, err
	} else if lines.PeekKind() != ']' {
		return nil, errors.New("a row does not end where its columns do")
	}
	_, err = lines.ReadToken()
	return values, err
}

func damaged(cause error) error {
	return fmt.Errorf("the backup is damaged or cut short: %w", cause)
}
