package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/dashboard"
	"example.com/marquee/internal/node"
	"example.com/marquee/internal/notice"
)

func (s *server) adminCacheRoutes(api huma.API) {
	register(s, api, route{
		method: http.MethodPost, path: "/admin/cache/invalidate", id: "invalidateCache", tag: "Admin: cache", access: adminsOrKeys("cache"),
		summary:     "Forget what is cached",
		description: "Needed only after SQL was changed by other means. Returns once every node has it.",
	}, func(ctx context.Context, in *withBody[notice.Invalidation]) (*struct{}, error) {
		return nil, s.Editor.Invalidate(ctx, in.Body)
	})
	register(s, api, route{
		method: http.MethodGet, path: "/admin/cache/stats", id: "cacheStats", tag: "Admin: cache", access: adminsOrKeys("cache", "metrics"),
		summary: "Read this node's cache figures",
	}, func(context.Context, *struct{}) (*withBody[node.Stats], error) {
		return answer(s.Stats(), nil)
	})
	register(s, api, route{
		method: http.MethodGet, path: "/admin/dashboard", id: "dashboard", tag: "Admin: cache", access: editorsOrKeys("metrics"),
		summary: "Read the nodes, and their traffic together",
	}, func(ctx context.Context, _ *struct{}) (*withBody[dashboard.Overview], error) {
		return answer(s.Dashboard.Overview(ctx), nil)
	})
}
