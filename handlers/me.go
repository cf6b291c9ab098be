package handlers

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/marquee/internal/account"
	"example.com/marquee/internal/response"
	"example.com/marquee/internal/session"
)

// PasswordChange is the body of a change of password.
type PasswordChange struct {
	Current string `json:"current_password"`
	New     string `json:"new_password" doc:"8 to 256 characters."`
}

func mine(method, path, id, summary string, errors ...int) route {
	return route{method: method, path: "/me" + path, id: id, summary: summary, tag: "My account", access: users, errors: errors}
}

func (r route) rescuing() route {
	r.access = rescuers
	return r
}

func (s *server) meRoutes(api huma.API) {
	register(s, api, mine(http.MethodGet, "", "getMe", "Read my account"), s.getMe)
	register(s, api, mine(http.MethodDelete, "", "deleteMe", "Delete my account and its history", http.StatusConflict), s.deleteMe)
	register(s, api, mine(http.MethodPut, "/password", "changePassword", "Change my password, and sign out everywhere", http.StatusConflict).rescuing(), s.changePassword)
	register(s, api, mine(http.MethodGet, "/sessions", "listMySessions", "List my devices").rescuing(), s.listMySessions)
	register(s, api, mine(http.MethodDelete, "/sessions", "endMySessions", "Sign out everywhere").rescuing(), s.endMySessions)
	register(s, api, mine(http.MethodDelete, "/sessions/{id}", "endMySession", "Sign one device out", http.StatusNotFound).rescuing(), s.endMySession)
}

func (s *server) getMe(ctx context.Context, _ *struct{}) (*withBody[account.User], error) {
	return answer(callOf(ctx).person.User, nil)
}

func (s *server) deleteMe(ctx context.Context, _ *struct{}) (*struct{}, error) {
	c := callOf(ctx)
	return c.signedOut(s.Accounts.DeleteOwn(ctx, c.User))
}

// errWrongCurrentPassword is not a 401, which a client would take for the end of its session.
var errWrongCurrentPassword = newProblem(http.StatusForbidden, "wrong_password", "current_password is wrong")

func (s *server) changePassword(ctx context.Context, in *withBody[PasswordChange]) (*struct{}, error) {
	c := callOf(ctx)
	err := s.Sessions.ChangePassword(ctx, c.person, in.Body.Current, in.Body.New)
	if errors.Is(err, account.ErrWrongPassword) {
		return nil, errWrongCurrentPassword
	}
	return c.signedOut(err)
}

func (s *server) listMySessions(ctx context.Context, in *PageParams) (*withBody[response.List[session.Device]], error) {
	return answer(s.Sessions.Devices(ctx, callOf(ctx).person, in.page()))
}

func (s *server) endMySessions(ctx context.Context, _ *struct{}) (*struct{}, error) {
	c := callOf(ctx)
	return c.signedOut(s.Accounts.SignOutEverywhere(ctx, c.User))
}

func (s *server) endMySession(ctx context.Context, in *TextID) (*struct{}, error) {
	c := callOf(ctx)
	err := s.Sessions.End(ctx, c.person, in.ID)
	if in.ID == c.person.Credential.SessionID {
		return c.signedOut(err)
	}
	return nil, err
}
