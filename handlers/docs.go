package handlers

import (
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/swaggest/swgui/v5emb"
)

// docsRoutes serves the OpenAPI document of the routes registered so far, and a page that reads it.
func docsRoutes(router *gin.Engine, api huma.API) error {
	document, err := json.Marshal(api.OpenAPI())
	if err != nil {
		return err
	}
	get(router, "/openapi.json", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", document) })
	page := gin.WrapH(v5emb.New("Marquee API", "/openapi.json", "/docs/"))
	get(router, "/docs", page)
	get(router, "/docs/*asset", page)
	return nil
}
