package handlers

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"example.com/marquee/internal/account"
	"example.com/marquee/web"
)

// SetUpPath is where the link that is printed at start leads. It takes the token as its query.
const SetUpPath = "/admin/setup"

// setUpRoutes serves a form that needs no script. Its token is all the protection it needs.
func (s *server) setUpRoutes(router *gin.Engine) {
	get(router, SetUpPath, func(c *gin.Context) {
		token := c.Query("token")
		s.sendSetUp(c, web.SetUp{Token: token}, s.Accounts.CheckSetUp(c.Request.Context(), token))
	})
	router.POST(SetUpPath, func(c *gin.Context) {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, 8<<10)
		page := web.SetUp{Token: c.PostForm("token"), Username: c.PostForm("username")}
		_, err := s.Accounts.SetUp(c.Request.Context(), page.Token, account.Login{Username: page.Username, Password: c.PostForm("password")})
		page.Done = err == nil
		s.sendSetUp(c, page, err)
	})
}

func (s *server) sendSetUp(c *gin.Context, page web.SetUp, err error) {
	if err != nil {
		p := s.problemOf(c.Request.Context(), err)
		if page.Problem = p.Detail; errors.Is(err, account.ErrSetUpOver) {
			page.Token = ""
		}
		c.Status(p.Status)
	}
	c.Header("Content-Type", "text/html; charset=utf-8")
	c.Header("Cache-Control", "no-store")
	c.Header("Referrer-Policy", "no-referrer")
	c.Header("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	_ = web.SetUpPage.Execute(c.Writer, page) // the client has gone
}
