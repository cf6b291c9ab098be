package handlers

import (
	"github.com/danielgtaylor/huma/v2"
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
