package handlers

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gin-contrib/cors"
	"github.com/gin-gonic/gin"

	"example.com/marquee/internal/events"
)

// trustProxies replaces Gin's default, which believes anyone's X-Forwarded-For.
func (s *server) trustProxies(router *gin.Engine) error {
	var networks []string
	for _, network := range s.Config.HTTP.TrustedProxies {
		networks = append(networks, network.String())
	}
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	return router.SetTrustedProxies(networks)
}

func (s *server) visitor(c *gin.Context) events.Visitor {
	peer, _ := netip.ParseAddrPort(c.Request.RemoteAddr)
	address := peer.Addr()
	if len(s.Config.HTTP.TrustedProxies) > 0 {
		address, _ = netip.ParseAddr(c.ClientIP())
	}
	return events.Visitor{Address: address.Unmap(), Agent: header(c.Request, "User-Agent")}
}

func (s *server) allowOrigins(router *gin.Engine) {
	if len(s.Config.HTTP.CORSOrigins) == 0 {
		return
	}
	s.vary = []string{"Accept-Encoding, Origin"}
	allow := cors.New(cors.Config{
		AllowOrigins:     s.Config.HTTP.CORSOrigins,
		AllowMethods:     []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"},
		AllowHeaders:     []string{"Authorization", "Content-Type", "If-None-Match"},
		ExposeHeaders:    []string{"ETag", "Cache-Status", "Retry-After", "Location"},
		AllowCredentials: true,
		MaxAge:           2 * time.Hour,
	})
	router.Use(func(c *gin.Context) {
		// Other origins get no CORS headers, which is how a browser is told no.
		if s.isOurApp(header(c.Request, "Origin")) {
			allow(c)
		}
	})
}

func (s *server) isOurApp(origin string) bool {
	return slices.Contains(s.Config.HTTP.CORSOrigins, origin)
}

// isInduced reports whether a page made the browser send this request without its user's meaning
// to: another site's script or link, or an image tag anywhere, such as in a notice.
func (s *server) isInduced(r *http.Request) bool {
	if dest := header(r, "Sec-Fetch-Dest"); dest != "" && dest != "empty" && dest != "document" {
		return true
	}
	from := header(r, "Origin")
	if s.isOurApp(from) {
		return false
	}
	if site := header(r, "Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	// Over plain HTTP a browser sends none of the Sec-Fetch headers.
	if strings.HasPrefix(header(r, "Accept"), "image/") {
		return true
	}
	if from == "" {
		from = header(r, "Referer")
	}
	if from == "" {
		return false
	}
	page, err := url.Parse(from)
	return err != nil || page.Host != r.Host && !s.isOurApp(page.Scheme+"://"+page.Host)
}
