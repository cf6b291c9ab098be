package handlers

import (
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
)

// fileBody describes a request whose body is a file.
type fileBody struct {
	RawBody []byte `contentType:"application/octet-stream"`
}

// registerFile is registerPlain for a GET that answers with a file of one of the media types.
func registerFile[In any](s *server, api huma.API, r route, handle plainHandler, mediaTypes ...string) {
	registerPlain[In, withBody[[]byte]](s, api, r, handle)
	content := map[string]*huma.MediaType{}
	for _, name := range mediaTypes {
		content[name] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
	}
	api.OpenAPI().Paths[apiPrefix+r.path].Get.Responses["200"].Content = content
}

// download answers with a file that write makes as it goes.
func (s *server) download(c *gin.Context, name, mediaType string, write func(io.Writer) error) {
	h := c.Writer.Header()
	h["Cache-Control"], h["X-Content-Type-Options"] = private, noSniff
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", `attachment; filename="`+name+`"`)
	if err := write(c.Writer); err != nil && c.Writer.Written() {
		s.Log.Warn("a download was cut short", "file", name, "error", err)
		// The status has gone out. Only a broken connection now tells the client that the file is not whole.
		panic(http.ErrAbortHandler)
	} else if err != nil {
		h.Del("Content-Disposition")
		s.fail(c, err)
	}
}
