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
		err = malformed(input.CheckJSON(data))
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

// decodeBody is for a plain route, which huma does not parse for. The body may be left out.
func decodeBody[T any](c *gin.Context) (body T, err error) {
	data, err := readBody(c, maxJSON)
	if err != nil || len(data) == 0 || string(data) == "{}" {
		return body, err
	}
	decoded := new(T) // body itself would be allocated for every request
	err = json.Unmarshal(data, decoded, json.RejectUnknownMembers(true))
	if unfit, ok := errors.AsType[*json.SemanticError](err); ok {
		return body, unfitField(unfit)
	}
	return *decoded, malformed(input.ExplainJSON(data, err))
}

func unfitField(err *json.SemanticError) error {
	for field := range err.JSONPointer.Tokens() {
		if errors.Is(err, json.ErrUnknownName) {
			return input.Invalid(field, "is not a field of this request")
		}
		return input.Invalid(field, "is out of range or of the wrong type")
	}
	return invalidInput(notAnObject)
}

// malformed makes a 400 of an error in JSON that names no field.
func malformed(err error) error {
	if _, named := errors.AsType[*input.Error](err); err != nil && !named {
		return newProblem(http.StatusBadRequest, "malformed_json", err.Error())
	}
	return err
}

const unfitValue = "unfit value of "

var errUnreadableBody = newProblem(http.StatusBadRequest, "unreadable_body", "the request body did not arrive whole")

func readBody(c *gin.Context, limit int64) (data []byte, err error) {
	if length := c.Request.ContentLength; 0 <= length && length <= 512 {
		data = make([]byte, length) // a claim's few bytes are not worth a buffer that can grow
		_, err = io.ReadFull(c.Request.Body, data)
	} else if length <= limit {
		data, err = io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || c.Request.ContentLength > limit {
		return nil, newProblem(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the request body is larger than the limit of %d bytes", limit))
	} else if err != nil {
		return nil, errUnreadableBody
	}
	return data, nil
}
