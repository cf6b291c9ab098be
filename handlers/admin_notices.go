package handlers

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/input"
	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/response"
	"example.com/marquee/models"
)

// NewNotice is the body of a POST.
type NewNotice struct {
	notice.Edit
}

// TransformSchema marks what a new notice cannot do without.
func (NewNotice) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Required = []string{"title", "body"}
	return schema
}

// NoticePatch is the body of a PATCH.
type NoticePatch struct {
	notice.Edit
	Version *int64 `json:"version,omitzero" nullable:"false" doc:"The version that was read. If the notice has changed since, the answer is 409."`
}

// PreviewRequest is a body that is being written.
type PreviewRequest struct {
	Body string `json:"body" doc:"Markdown, up to 1 MB."`
}

// Preview is a body as readers would get it.
type Preview struct {
	BodyHTML string `json:"body_html" doc:"The body as sanitised HTML."`
}

type staffListParams struct {
	State    models.State `query:"state" enum:"live,scheduled,expired,draft,deleted" doc:"Unless given, all but the deleted."`
	Category string       `query:"category"`
	PageParams
}

type patchNoticeInput struct {
	NumberID
	Body NoticePatch
}

type createdNotice struct {
	Location string `header:"Location"`
	Body     notice.StaffNotice
}

func (s *server) adminNoticeRoutes(api huma.API) {
	admin := func(method, path, id, summary string, errors ...int) route {
		return route{
			method: method, path: "/admin/notices" + path, id: id, summary: summary, errors: errors,
			tag: "Admin: notices", access: editorsOrKeys("notices"), maxBody: notice.MaxJSON,
		}
	}
	register(s, api, admin(http.MethodPost, "", "createNotice", "Create a notice",
		http.StatusConflict, http.StatusRequestEntityTooLarge).creates(), s.createNotice)
	register(s, api, admin(http.MethodGet, "", "listAllNotices", "List notices in any state"), s.listAllNotices)
	register(s, api, admin(http.MethodGet, "/{id}", "getAnyNotice", "Read a notice in any state", http.StatusNotFound), s.getAnyNotice)
	register(s, api, admin(http.MethodPatch, "/{id}", "updateNotice", "Edit a notice",
		http.StatusNotFound, http.StatusConflict, http.StatusRequestEntityTooLarge), s.updateNotice)
	register(s, api, admin(http.MethodDelete, "/{id}", "deleteNotice", "Delete a notice", http.StatusNotFound), s.deleteNotice)
	register(s, api, admin(http.MethodPost, "/{id}/restore", "restoreNotice", "Restore a deleted notice", http.StatusNotFound), s.restoreNotice)
	register(s, api, admin(http.MethodPost, "/preview", "previewNotice", "Render a body without saving it",
		http.StatusRequestEntityTooLarge), previewNotice)
}

func previewNotice(_ context.Context, in *withBody[PreviewRequest]) (*withBody[Preview], error) {
	html, err := notice.Preview(in.Body.Body)
	return answer(Preview{html}, err)
}

func (s *server) createNotice(ctx context.Context, in *withBody[NewNotice]) (*createdNotice, error) {
	n, err := s.Editor.Create(ctx, in.Body.Edit)
	return &createdNotice{Location: apiPrefix + "/admin/notices/" + strconv.FormatInt(n.ID, 10), Body: n}, err
}

func (s *server) listAllNotices(ctx context.Context, in *staffListParams) (*withBody[response.List[notice.StaffSummary]], error) {
	if err := input.Text("category", in.Category, notice.MaxCategory); err != nil {
		return nil, err
	}
	return answer(s.Editor.List(ctx, in.State, in.Category, in.page()))
}

func (s *server) getAnyNotice(ctx context.Context, in *NumberID) (*withBody[notice.StaffNotice], error) {
	return answer(s.Editor.Get(ctx, in.ID))
}

func (s *server) updateNotice(ctx context.Context, in *patchNoticeInput) (*withBody[notice.StaffNotice], error) {
	return answer(s.Editor.Update(ctx, in.ID, in.Body.Version, in.Body.Edit))
}

func (s *server) deleteNotice(ctx context.Context, in *NumberID) (*struct{}, error) {
	return nil, s.Editor.Delete(ctx, in.ID)
}

func (s *server) restoreNotice(ctx context.Context, in *NumberID) (*withBody[notice.StaffNotice], error) {
	return answer(s.Editor.Restore(ctx, in.ID))
}
