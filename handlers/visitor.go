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

func (s *server) visitor(r *http.Request) events.Visitor {
	return events.Visitor{Address: s.clientAddress(r), Agent: header(r, "User-Agent")}
}

// clientAddress walks X-Forwarded-For from its end for as long as the hop that reported it is a
// trusted proxy. It is Gin's ClientIP without the allocations, and with room for a port, which some
// load balancers add.
func (s *server) clientAddress(r *http.Request) netip.Addr {
	address := parseHop(r.RemoteAddr)
	for _, hops := range slices.Backward(r.Header["X-Forwarded-For"]) {
		for hops != "" {
			if !slices.ContainsFunc(s.Config.HTTP.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
				return address
			}
			comma := strings.LastIndexByte(hops, ',')
			before := parseHop(strings.TrimSpace(hops[comma+1:]))
			if !before.IsValid() {
				return address
			}
			address, hops = before, hops[:max(comma, 0)]
		}
	}
	return address
}

// parseHop reads an address with or without a port.
func parseHop(hop string) netip.Addr {
	if strings.Count(hop, ":") == 1 || strings.Contains(hop, "]:") {
		hop = hop[:strings.LastIndexByte(hop, ':')]
	}
	address, _ := netip.ParseAddr(strings.Trim(hop, "[]"))
	return address.Unmap().WithZone("")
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
