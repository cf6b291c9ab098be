package handlers_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"example.com/marquee/internal/testenv"
)

const tinyGIF = "GIF89a\x01\x00\x01\x00\x00\x00\x00;"

func TestAnImageIsJudgedByContentAndServedForEver(t *testing.T) {
	s := newSite(t)
	picture := image.NewGray(image.Rect(0, 0, 3, 2))
	var asPNG, asJPEG, asGIF bytes.Buffer
	testenv.Check(t, png.Encode(&asPNG, picture))
	testenv.Check(t, jpeg.Encode(&asJPEG, picture, nil))
	testenv.Check(t, gif.Encode(&asGIF, picture, nil))
	for kind, file := range map[string]string{
		"image/png": asPNG.String() + strings.Repeat("\x00", 5<<20-asPNG.Len()), "image/jpeg": asJPEG.String(), "image/gif": asGIF.String(),
		"image/webp": "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00",
	} {
		url := fmt.Sprintf("/api/v1/images/%x", sha256.Sum256([]byte(file)))
		testenv.Equal(t, "before the upload", s.Get("/%s", url).Want(404).Header.Get("Cache-Control"), "no-store")
		for range 2 {
			testenv.Equal(t, "url", s.Admin().With("Content-Type", "text/html").Do("POST", "/admin/images", file).Want(201).Text("url"), url)
		}
		served := s.Get("/%s", url).Want(200)
		testenv.Equal(t, "the same bytes", served.Body == file, true)
		testenv.Equal(t, "headers", []string{served.Header.Get("Content-Type"), served.Header.Get("Cache-Control"), served.Header.Get("X-Content-Type-Options")},
			[]string{kind, "public, max-age=31536000, immutable", "nosniff"})
		testenv.Equal(t, "the second read", s.With("If-None-Match", served.Header.Get("ETag")).Get("/%s", url).Want(304).Source(), "memory")
	}
	testenv.Equal(t, "audited", s.Admin().Get("/admin/audit?action=image.upload").Int("total"), 4)

	for _, file := range []string{"", `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`, "BM a bitmap"} {
		s.Admin().With("Content-Type", "image/png").Do("POST", "/admin/images", file).Want(422)
	}
	s.Get("/images/%%00").Want(404)
	testenv.Equal(t, "too large", s.Admin().Do("POST", "/admin/images", tinyGIF+strings.Repeat("x", 5<<20)).Outcome(), "too_large")
}

func TestAPreviewIsWhatReadersGetAndKeepsAnUploadedImage(t *testing.T) {
	s := newSite(t)
	url := s.Admin().Do("POST", "/admin/images", tinyGIF).Want(201).Text("url")
	body := "![약도: 1층](" + url + ")<script>alert(1)</script>"
	preview := func(body string) testenv.Reply {
		return s.Admin().Do("POST", "/admin/notices/preview", fields{"body": body})
	}
	want := `<p><img src="` + url + `" alt="약도: 1층"></p>` + "\n"
	testenv.Equal(t, "preview", preview(body).Want(200).Text("body_html"), want)
	testenv.Equal(t, "notice", s.Get("/notices/%d", s.Create(fields{"title": "t", "body": body})).Text("body_html"), want)
	testenv.Equal(t, "empty", preview("").Want(200).Text("body_html"), "")
	preview(strings.Repeat("> ", 1000)).Want(422)
}
