package handlers

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
)

// access is who may call a route.
type access int

const (
	anyone access = iota
	staff
)

// admit reports whether the caller may go on. If not, it has answered. A bad token is refused even
// where none is needed, so that a client finds out at once.
func (s *server) admit(c *gin.Context, needed access) bool {
	token, presented := bearerToken(c.Request)
	var refusal *Problem
	switch adminToken := s.Config.Admin.Token; {
	case needed == staff && adminToken == "":
		refusal = newProblem(http.StatusUnauthorized, "admin_closed", "the admin routes are closed until admin.token is set")
	case presented && (adminToken == "" || subtle.ConstantTimeCompare([]byte(token), []byte(adminToken)) != 1):
		refusal = newProblem(http.StatusUnauthorized, "invalid_token", "the bearer token is not valid")
	case needed == staff && !presented:
		refusal = newProblem(http.StatusUnauthorized, "token_required", "this route needs a bearer token")
	default:
		return true
	}
	s.fail(c, refusal)
	return false
}

// bearerToken leaves other schemes alone: Basic may be meant for a proxy in front.
func bearerToken(r *http.Request) (token string, presented bool) {
	scheme, token, _ := strings.Cut(header(r, "Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}
