package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/apikey"
	"example.com/marquee/internal/response"
)

func (s *server) adminKeyRoutes(api huma.API) {
	admin := func(method, path, id, summary string, errors ...int) route {
		return route{method: method, path: "/admin/keys" + path, id: id, summary: summary, errors: errors, tag: "Admin: keys and audit", access: admins}
	}
	register(s, api, admin(http.MethodGet, "", "listKeys", "List API keys"),
		func(ctx context.Context, in *PageParams) (*withBody[response.List[apikey.Key]], error) {
			return answer(s.Keys.List(ctx, in.page()))
		})
	register(s, api, admin(http.MethodPost, "", "createKey", "Make an API key").creates(),
		func(ctx context.Context, in *withBody[apikey.KeyRequest]) (*withBody[apikey.NewKey], error) {
			return answer(s.Keys.Create(ctx, in.Body))
		})
	register(s, api, admin(http.MethodDelete, "/{id}", "revokeKey", "Revoke an API key", http.StatusNotFound),
		func(ctx context.Context, in *NumberID) (*struct{}, error) { return nil, s.Keys.Revoke(ctx, in.ID) })
}
