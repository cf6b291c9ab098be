package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"example.com/marquee/internal/presence"
	"example.com/marquee/internal/response"
)

func (s *server) presenceRoutes(api huma.API) {
	registerCached[struct{}, presence.Count](s, api, route{
		path: "/presence", id: "countOnline", tag: "Home", summary: "Count the people online",
	}, func(c *gin.Context, _ caller) {
		body, source, err := s.Presence.Online()
		s.sendCached(c, body, source, err)
	})

	// Being admitted is what makes somebody present, so there is nothing left to do.
	heartbeat := mine(http.MethodPost, "/heartbeat", "heartbeat", "Stay online")
	heartbeat.quiet = true
	registerPlain[struct{}, struct{}](s, api, heartbeat, func(c *gin.Context, _ caller) {
		c.Writer.Header()["Cache-Control"] = private
		c.Status(http.StatusNoContent)
	})

	register(s, api, route{
		method: http.MethodGet, path: "/admin/presence", id: "listOnline", tag: peopleTag, access: adminsOrKeys("users"),
		summary: "List the people online",
	}, func(ctx context.Context, in *PageParams) (*withBody[response.List[presence.Present]], error) {
		return answer(s.Presence.Who(ctx, in.page()))
	})
}
