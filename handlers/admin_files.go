package handlers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/exporter"
	"example.com/marquee/internal/importer"
	"example.com/marquee/internal/input"
)

const (
	// transfersAtOnce is how many imports a node runs at once, and how many exports.
	transfersAtOnce = 2
	// transferTimeout stands in for requestTimeout, which a large file needs many times over.
	transferTimeout = time.Hour
)

type importInput struct {
	Format   string `query:"format" enum:"jsonl,json,csv,tsv,xlsx" doc:"Unless given, the file's first characters decide. Any may be gzipped."`
	Encoding string `query:"encoding" doc:"Such as cp949. Unless given, UTF-8 or what a byte order mark says."`
	Timezone string `query:"timezone" doc:"Of dates that name none, such as Asia/Seoul. The server's, unless given."`
	DryRun   bool   `query:"dry_run" doc:"Report what would change, and change nothing."`
	RawBody  []byte `contentType:"application/octet-stream"`
}

// ImportReport is the answer to an import, named for the OpenAPI document.
type ImportReport importer.Report

type exportInput struct {
	Format string `query:"format" enum:"jsonl,csv,xlsx" default:"jsonl"`
}

func (s *server) adminFileRoutes(api huma.API) {
	transfer := route{tag: "Admin: notices", access: editorsOrKeys("notices")}
	in, out := transfer, transfer

	in.method, in.path, in.id, in.summary = http.MethodPost, "/admin/notices/import", "importNotices", "Import notices from a file"
	in.description = "The file is the request body, up to 1 GB after decompression. If any row is bad, nothing is imported, " +
		"and the answer is 422 with the code bad_rows and the rows."
	in.errors = []int{http.StatusConflict, http.StatusRequestEntityTooLarge}
	registerPlain[importInput, withBody[ImportReport]](s, api, in, s.transfers("imports", s.importNotices))

	out.method, out.path, out.id, out.summary = http.MethodGet, "/admin/notices/export", "exportNotices", "Export every notice that is not deleted"
	registerFile[exportInput](s, api, out, s.transfers("exports", s.exportNotices),
		exporter.MediaTypes["jsonl"], exporter.MediaTypes["csv"], exporter.MediaTypes["xlsx"])
}

// transfers lets a few requests of one kind run at once, for as long as a large file takes.
func (s *server) transfers(kind string, do func(context.Context, *gin.Context) error) plainHandler {
	running := make(chan struct{}, transfersAtOnce)
	return func(c *gin.Context, who caller) {
		select {
		case running <- struct{}{}:
			defer func() { <-running }()
		default:
			busy := newProblem(http.StatusServiceUnavailable, "busy", "other "+kind+" are running; try again when they have ended")
			busy.retryAfter = 5 * time.Second
			s.fail(c, busy)
			return
		}
		ctx, cancel := context.WithTimeout(audit.As(c.Request.Context(), who.actor()), transferTimeout)
		defer cancel()
		if err := do(ctx, c); err != nil {
			s.fail(c, err)
		}
	}
}

func (s *server) importNotices(ctx context.Context, c *gin.Context) (err error) {
	options := importer.Options{Format: c.Query("format"), Encoding: c.Query("encoding"), Zone: s.Zone}
	for name := range c.Request.URL.Query() {
		if !slices.Contains([]string{"format", "encoding", "timezone", "dry_run"}, name) { // it may be a misspelt dry_run
			return input.Invalid("query", "may have only format, encoding, timezone and dry_run")
		}
	}
	if zone := c.Query("timezone"); zone != "" {
		if options.Zone, err = time.LoadLocation(zone); err != nil {
			return input.Invalid("timezone", "must be an IANA zone name, such as Asia/Seoul")
		}
	}
	// A bare ?dry_run means one, and so must never import.
	if value, given := c.GetQuery("dry_run"); given {
		if options.DryRun, err = strconv.ParseBool(cmp.Or(value, "true")); err != nil {
			return input.Invalid("dry_run", "must be true or false")
		}
	}
	if c.Request.ContentLength > importer.MaxFile {
		return importer.ErrTooLarge
	}
	if strings.HasPrefix(c.ContentType(), "multipart/") {
		return input.Invalid("file", "must be the whole request body, and not part of a form; with curl, use --data-binary")
	}
	report, err := importer.Import(ctx, s.Feed, upload{ctx, c}, options)
	if bad, ok := errors.AsType[*importer.BadRows](err); ok {
		p := newProblem(http.StatusUnprocessableEntity, "bad_rows", bad.Error())
		p.Rows, err = bad.Rows, p
	}
	s.sendResult(c, http.StatusOK, report, err)
	return nil
}

// An upload is a request's body that may take its time, as long as it keeps coming.
type upload struct {
	ctx context.Context
	c   *gin.Context
}

func (u upload) Read(into []byte) (int, error) {
	// net/http lifts the deadline when the body ends.
	_ = http.NewResponseController(u.c.Writer).SetReadDeadline(time.Now().Add(requestTimeout)) // the connection has gone
	n, err := u.c.Request.Body.Read(into)
	if err != nil && !errors.Is(err, io.EOF) || u.ctx.Err() != nil {
		err = errUnreadableBody
	}
	return n, err
}

func (s *server) exportNotices(ctx context.Context, c *gin.Context) error {
	format := cmp.Or(strings.ToLower(c.Query("format")), "jsonl")
	if err := exporter.CheckFormat(format); err != nil {
		return err
	}
	s.download(c, "notices-"+s.Feed.Now().In(s.Zone).Format(time.DateOnly)+"."+format, exporter.MediaTypes[format], func(w io.Writer) error {
		if c.Request.Method == http.MethodHead {
			return nil
		}
		export, err := exporter.Begin(ctx, s.DB, format, s.Zone)
		if err == nil {
			_, err = export.Write(ctx, w)
		}
		return err
	})
	return nil
}
