package handlers

import (
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
)

// observe turns a panic into a 500, and logs requests. Reads, heartbeats and claims are logged only at the
// debug level, because a log line would cost an eighth of a cache hit. Queries are people's own, and never logged.
func (s *server) observe(c *gin.Context) {
	level := slog.LevelInfo
	if isRead(c.Request) || strings.HasSuffix(c.FullPath(), "/heartbeat") || strings.HasSuffix(c.FullPath(), "/claims") {
		level = slog.LevelDebug
	}
	if level >= s.Config.Log.Level {
		defer s.logRequest(c, level, time.Now())
	}
	defer s.count(c)
	defer s.recoverPanic(c)
	c.Next()
}

func (s *server) count(c *gin.Context) {
	if s.Requests.Add(1); c.Writer.Status() >= http.StatusInternalServerError {
		s.Errors.Add(1)
	}
}

func (s *server) logRequest(c *gin.Context, level slog.Level, start time.Time) {
	s.Log.Log(c.Request.Context(), level, "request", "method", c.Request.Method, "path", c.Request.URL.Path,
		"status", c.Writer.Status(), "took", time.Since(start).Round(time.Microsecond))
}

func (s *server) recoverPanic(c *gin.Context) {
	if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too.
		panic(cause) // a download failed, and must not look whole
	} else if cause != nil {
		s.Log.Error("a handler panicked", "path", c.Request.URL.Path, "cause", cause, "stack", string(debug.Stack()))
		s.fail(c, newProblem(http.StatusInternalServerError, "internal_error", "something went wrong on the server"))
	}
}
