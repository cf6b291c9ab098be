package handlers

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

func (s *server) healthRoutes(router *gin.Engine) {
	healthy := func(c *gin.Context) {
		c.Header("Cache-Control", "no-store")
		c.JSON(http.StatusOK, gin.H{"status": "ok"})
	}
	get(router, "/healthz", healthy)
	// SQL and Redis are left out on purpose. They fail for every node at once, and a node can still
	// answer from its cache.
	get(router, "/readyz", func(c *gin.Context) {
		if !s.Indexer.Built() {
			s.fail(c, newProblem(http.StatusServiceUnavailable, "not_ready", "the search index is being built"))
			return
		}
		healthy(c)
	})
}
