package handlers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/marquee/internal/input"
)

// limitBodyTime drops a client whose body does not arrive, whether or not its route reads one. The
// server's ReadTimeout would do the same at the cost of a timer for every request.
func limitBodyTime(c *gin.Context) {
	if c.Request.ContentLength != 0 {
		_ = http.NewResponseController(c.Writer).SetReadDeadline(time.Now().Add(requestTimeout)) // the connection has gone
	}
}

// readJSON reports whether the request's body is sound JSON within the limit, and leaves it to be
// read again. If not, it has answered.
func (s *server) readJSON(c *gin.Context, limit int64, required bool) bool {
	data, err := readBody(c, limit)
	if err == nil && (required || len(data) > 0) {
		err = input.CheckJSON(data)
		if _, named := errors.AsType[*input.Error](err); err != nil && !named {
			err = newProblem(http.StatusBadRequest, "malformed_json", err.Error())
		}
	}
	if err != nil {
		s.fail(c, err)
		return false
	}
	c.Request.Body = io.NopCloser(bytes.NewReader(data))
	// JSON is all that is taken, so `curl -d` works without naming it.
	c.Request.Header.Set("Content-Type", "application/json")
	return true
}

// nullEmpties makes null in a field of text mean empty. It would otherwise look like a field that
// was left out, and a PATCH would succeed without changing it.
var nullEmpties = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, text **string) error {
	if decoder.PeekKind() != 'n' {
		return errors.ErrUnsupported
	}
	*text = new("")
	return decoder.SkipValue()
}))

// decodeJSON fills in a request's body for huma, which passes on only the words of an error.
func decodeJSON(data []byte, into any) error {
	err := json.Unmarshal(data, into, nullEmpties)
	if unfit, ok := errors.AsType[*json.SemanticError](err); ok {
		return errors.New(unfitValue + unfit.JSONPointer.LastToken())
	}
	return err
}

const unfitValue = "unfit value of "

func readBody(c *gin.Context, limit int64) ([]byte, error) {
	tooLarge := newProblem(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the request body is larger than the limit of %d bytes", limit))
	if c.Request.ContentLength > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, newProblem(http.StatusBadRequest, "unreadable_body", "the request body did not arrive whole")
	}
	return data, nil
}
