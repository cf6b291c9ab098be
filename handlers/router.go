package handlers

import (
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"example.com/marquee/internal/node"
)

const apiPrefix = "/api/v1"

func init() {
	gin.SetMode(gin.ReleaseMode)
}

// server holds what the handlers share.
type server struct {
	*node.Node
	// vary is the Vary header of public reads.
	vary        []string
	crossOrigin http.CrossOriginProtection
	// An outage fails every request for one reason, which is worth one line a second.
	failureLog rate.Sometimes
	// quiet has the paths of the quiet routes.
	quiet []string
	// working counts the requests that are at work in SQL.
	working atomic.Int64
	started time.Time
}

// New returns the handler of every route.
func New(n *node.Node) (*gin.Engine, error) {
	s := &server{Node: n, vary: []string{"Accept-Encoding"}, failureLog: rate.Sometimes{Interval: time.Second}, started: time.Now()}
	router := gin.New()
	router.ForwardedByClientIP = false // Gin would believe anyone; clientAddress decides
	if n.Tracer != nil {
		router.Use(s.trace)
	}
	router.Use(s.observe, limitBodyTime, unescapeParams)
	if err := s.allowOrigins(router); err != nil {
		return nil, err
	}

	router.UseRawPath, router.UnescapePathValues = true, false // so that a member or a term can have an escaped slash
	router.HandleMethodNotAllowed = true
	router.NoMethod(func(c *gin.Context) {
		s.fail(c, newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "this route does not take that method"))
	})
	router.NoRoute(func(c *gin.Context) {
		s.fail(c, newProblem(http.StatusNotFound, "not_found", "there is no such route; /docs lists them"))
	})

	api := s.newAPI(router, node.Version())
	for _, add := range []func(huma.API){
		s.homeRoute, s.noticeRoutes, s.searchRoutes, s.presenceRoutes, s.authRoutes, s.meRoutes, s.historyRoutes,
		s.imageRoutes, s.adminFileRoutes,
		s.adminNoticeRoutes, s.adminCacheRoutes, s.adminUserRoutes, s.adminKeyRoutes, s.adminAuditRoute,
		s.adminSearchRoutes, s.leaderboardRoutes, s.dropRoutes, s.adminDropRoutes, s.eventsRoute,
	} {
		add(api)
	}
	s.pageRoutes(router)
	s.operationRoutes(router)
	return router, docsRoutes(router, api)
}

// unescapeParams is in place of Gin's own, which takes a plus for a space as a query does.
func unescapeParams(c *gin.Context) {
	for i := 0; c.Request.URL.RawPath != "" && i < len(c.Params); i++ {
		c.Params[i].Value, _ = url.PathUnescape(c.Params[i].Value) // net/http has parsed the path already
	}
}

// get routes GET, and HEAD with it.
func get(router gin.IRoutes, path string, handlers ...gin.HandlerFunc) {
	router.Match([]string{http.MethodGet, http.MethodHead}, path, handlers...)
}
