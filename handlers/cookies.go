package handlers

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/marquee/internal/session"
)

// A cookieKind is a cookie's name, and the paths that need it.
type cookieKind struct {
	name, path string
}

var (
	accessCookie  = cookieKind{"marquee_access", "/"}
	refreshCookie = cookieKind{"marquee_refresh", apiPrefix + "/auth"}
	deviceCookie  = cookieKind{"marquee_device", apiPrefix + "/auth/login"}
)

// longestCookie is the most that browsers allow.
const longestCookie = 400 * 24 * time.Hour

func cookie(r *http.Request, kind cookieKind) string {
	if len(r.Header["Cookie"]) == 0 {
		return ""
	}
	c, err := r.Cookie(kind.name)
	if err != nil {
		return ""
	}
	return c.Value
}

func (c *call) setCookie(kind cookieKind, value string, life time.Duration) {
	host := (&url.URL{Host: c.gin.Request.Host}).Hostname()
	onLoopback := host == "localhost" || strings.HasSuffix(host, ".localhost") || parseHop(host).IsLoopback()
	// A proxy on the same machine may have replaced the host, so the browser must not be behind one.
	proxied := header(c.gin.Request, "X-Forwarded-For") != "" || header(c.gin.Request, "X-Forwarded-Proto") != "" ||
		strings.HasPrefix(header(c.gin.Request, "Origin"), "https:")
	http.SetCookie(c.gin.Writer, &http.Cookie{
		Name: kind.name, Value: value, Path: kind.path, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: !onLoopback || proxied,
	})
}

// moveToCookies puts a grant's tokens where no script can read them.
func (c *call) moveToCookies(grant *session.Grant, sessionLife time.Duration) {
	// The access cookie outlives its token, so that the page is told token_expired and can refresh.
	c.setCookie(accessCookie, grant.AccessToken, sessionLife)
	c.setCookie(refreshCookie, grant.RefreshToken, sessionLife)
	if grant.DeviceToken != "" {
		c.setCookie(deviceCookie, grant.DeviceToken, longestCookie)
	}
	grant.AccessToken, grant.RefreshToken, grant.DeviceToken = "", "", ""
}

// signedOut finishes a request that has ended the caller's own session, unless it failed.
func (c *call) signedOut(err error) (*struct{}, error) {
	if _, isBearer := bearerToken(c.gin.Request); err == nil && !isBearer {
		c.setCookie(accessCookie, "", -time.Second)
		c.setCookie(refreshCookie, "", -time.Second)
	}
	return nil, err
}
