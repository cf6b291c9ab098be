package handlers

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/account"
	"example.com/marquee/internal/response"
	"example.com/marquee/models"
)

const peopleTag = "Admin: people"

// NewUser is the body with which staff make an account.
type NewUser struct {
	account.Login
	Role models.Role `json:"role,omitzero" enum:"user,editor,admin" doc:"user, unless given."`
}

type listUsersParams struct {
	account.Filter
	PageParams
}

type patchUserInput struct {
	TextID
	Body account.UserPatch
}

func (s *server) adminUserRoutes(api huma.API) {
	admin := func(method, path, id, summary string, errors ...int) route {
		return route{method: method, path: "/admin/users" + path, id: id, summary: summary, errors: errors, tag: peopleTag, access: adminsOrKeys("users")}
	}
	manager := func(ctx context.Context) account.Manager { return s.Accounts.Manager(callOf(ctx).key == nil) }
	type user = withBody[account.User]

	register(s, api, admin(http.MethodGet, "", "listUsers", "List users"),
		func(ctx context.Context, in *listUsersParams) (*withBody[response.List[account.User]], error) {
			return answer(manager(ctx).List(ctx, in.Filter, in.page()))
		})
	register(s, api, admin(http.MethodPost, "", "createUser", "Make an account", http.StatusConflict).creates(),
		func(ctx context.Context, in *withBody[NewUser]) (*user, error) {
			return answer(manager(ctx).Create(ctx, in.Body.Login, cmp.Or(in.Body.Role, models.RoleUser)))
		})
	register(s, api, admin(http.MethodGet, "/{id}", "getUser", "Read a user", http.StatusNotFound),
		func(ctx context.Context, in *TextID) (*user, error) { return answer(manager(ctx).Get(ctx, in.ID)) })
	register(s, api, admin(http.MethodPatch, "/{id}", "updateUser", "Change a role, ban or unban", http.StatusNotFound, http.StatusConflict),
		func(ctx context.Context, in *patchUserInput) (*user, error) {
			return answer(manager(ctx).Update(ctx, in.ID, in.Body))
		})
	register(s, api, admin(http.MethodDelete, "/{id}", "deleteUser", "Delete an account and its history", http.StatusNotFound, http.StatusConflict),
		func(ctx context.Context, in *TextID) (*struct{}, error) { return nil, manager(ctx).Delete(ctx, in.ID) })
	register(s, api, admin(http.MethodDelete, "/{id}/sessions", "signUserOut", "Sign a user out everywhere", http.StatusNotFound),
		func(ctx context.Context, in *TextID) (*struct{}, error) { return nil, manager(ctx).SignOut(ctx, in.ID) })
}
