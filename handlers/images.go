package handlers

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"example.com/marquee/internal/images"
)

// UploadedImage is the answer to an upload.
type UploadedImage struct {
	URL string `json:"url" doc:"The image's path on this server, to put in a notice as ![](url)."`
}

type imageHash struct {
	Hash string `path:"hash"`
}

func (s *server) imageRoutes(api huma.API) {
	upload := route{
		method: http.MethodPost, path: "/admin/images", id: "uploadImage", summary: "Upload an image",
		description: "The file is the request body: PNG, JPEG, GIF or WebP, up to 5 MB. The same file always gets the same URL.",
		tag:         "Admin: notices", access: editorsOrKeys("notices"), errors: []int{http.StatusRequestEntityTooLarge},
	}.creates()
	registerPlain[fileBody, withBody[UploadedImage]](s, api, upload, s.uploadImage)

	read := route{
		method: http.MethodGet, path: "/images/{hash}", id: "getImage", summary: "Read an uploaded image",
		description: "It never changes, and may be cached for ever.", tag: "Notices", errors: []int{http.StatusNotFound},
	}
	registerFile[imageHash](s, api, read, s.getImage, images.MediaTypes...)
}

func (s *server) uploadImage(c *gin.Context, who caller) {
	content, err := readBody(c, images.MaxBytes)
	if err != nil {
		s.fail(c, err)
		return
	}
	s.work(c, who, func(ctx context.Context) {
		hash, err := s.Images.Add(ctx, content)
		s.sendResult(c, http.StatusCreated, UploadedImage{apiPrefix + "/images/" + hash}, err)
	})
}

func (s *server) getImage(c *gin.Context, _ caller) {
	image, source, err := s.Images.Get(c.Request.Context(), c.Param("hash"))
	if err != nil {
		s.fail(c, err)
		return
	}
	h := c.Writer.Header()
	h["Cache-Status"] = cacheStatus[source]
	if len(s.Config.HTTP.CORSOrigins) > 0 {
		h.Set("Vary", "Origin")
	}
	h.Set("Cache-Control", "public, max-age=31536000, immutable")
	h.Set("ETag", `"`+image.Hash+`"`)
	h.Set("Content-Type", image.MediaType)
	// Only its first bytes were judged, so a browser must never take it for anything else.
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; sandbox")
	http.ServeContent(c.Writer, c.Request, "", time.Time{}, bytes.NewReader(image.Content))
}
