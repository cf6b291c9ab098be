package handlers

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

// pageRoutes serves what is meant for a browser.
func (s *server) pageRoutes(router *gin.Engine) {
	get(router, "/", func(c *gin.Context) { c.Redirect(http.StatusFound, "/docs") })
	s.setUpRoutes(router)
}
