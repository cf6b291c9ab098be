package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/marquee/internal/input"
	"example.com/marquee/internal/notice"
)

// maxFile is the most that is read, after decompression.
const maxFile = 1 << 30

// A record is one row of a file: its values by name, or why it cannot be read.
type record struct {
	line   int
	values map[string]jsontext.Value
	err    error
}

// jsonLines yields a record for every line that is not blank. Text is UTF-8 unless a BOM says otherwise.
func jsonLines(file io.Reader) iter.Seq[record] {
	return func(yield func(record) bool) {
		limited := http.MaxBytesReader(nil, io.NopCloser(file), maxFile)
		lines := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(make([]byte, 256<<10), notice.MaxJSON)
		number := 1
		// After a failed read the scanner hands over a last, partial line, which is not the cause.
		for ; lines.Scan() && lines.Err() == nil; number++ {
			if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && !yield(decodeLine(number, line)) {
				return
			}
		}
		_, tooLarge := errors.AsType[*http.MaxBytesError](lines.Err())
		switch err := lines.Err(); {
		case tooLarge:
			yield(record{line: number, err: errors.New("the file is larger than the limit of 1 GB")})
		case errors.Is(err, bufio.ErrTooLong):
			yield(record{line: number, err: errors.New("the line is too long: a body may have up to 1 MB, and each notice needs a line of its own")})
		case err != nil:
			yield(record{line: number, err: fmt.Errorf("the file cannot be read from here on: %w", err)})
		}
	}
}

func decodeLine(number int, line []byte) record {
	r := record{line: number}
	if line[0] != '{' {
		r.err = errors.New("expected a JSON object: the file must be JSON Lines, one notice to a line")
	} else {
		r.err = input.ExplainJSON(line, json.Unmarshal(line, &r.values))
	}
	return r
}
