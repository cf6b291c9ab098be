package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/response"
)

type listAuditParams struct {
	audit.Filter
	PageParams
}

func (s *server) adminAuditRoute(api huma.API) {
	register(s, api, route{
		method: http.MethodGet, path: "/admin/audit", id: "listAudit", tag: "Admin: keys and audit", access: admins,
		summary: "List the changes that staff have made",
	}, func(ctx context.Context, in *listAuditParams) (*withBody[response.List[audit.Change]], error) {
		return answer(audit.List(ctx, s.DB, in.Filter, in.page()))
	})
}
