package handlers

import (
	"errors"
	"net/http"

	"example.com/marquee/internal/account"
	"example.com/marquee/internal/apikey"
	"example.com/marquee/internal/leaderboard"
	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/password"
	"example.com/marquee/internal/popular"
	"example.com/marquee/internal/session"
	"example.com/marquee/internal/token"
)

// refusals are the errors whose own words are meant for the caller.
var refusals = []struct {
	err    error
	status int
	code   string
}{
	{token.ErrInvalid, http.StatusUnauthorized, "invalid_token"},
	{token.ErrExpired, http.StatusUnauthorized, "token_expired"},
	{session.ErrSignedOut, http.StatusUnauthorized, "signed_out"},
	{session.ErrNoIssueTime, http.StatusUnauthorized, "signed_out"},
	{session.ErrSignedInElsewhere, http.StatusUnauthorized, "signed_in_elsewhere"},
	{session.ErrTokenReused, http.StatusUnauthorized, "token_reused"},
	{session.ErrBanned, http.StatusUnauthorized, "banned"},
	{account.ErrWrongPassword, http.StatusUnauthorized, "wrong_password"},

	{session.ErrBannedSignIn, http.StatusForbidden, "banned"},
	{session.ErrRegistrationOff, http.StatusForbidden, "registration_closed"},
	{session.ErrNotExternal, http.StatusForbidden, "not_external"},
	{account.ErrStaff, http.StatusForbidden, "forbidden"},
	{account.ErrSetUpOver, http.StatusForbidden, "setup_over"},

	{notice.ErrNotFound, http.StatusNotFound, "not_found"},
	{account.ErrNotFound, http.StatusNotFound, "not_found"},
	{session.ErrNotFound, http.StatusNotFound, "not_found"},
	{leaderboard.ErrNotFound, http.StatusNotFound, "not_found"},
	{popular.ErrNotBlocked, http.StatusNotFound, "not_found"},
	{apikey.ErrNotFound, http.StatusNotFound, "not_found"},

	{notice.ErrOldVersion, http.StatusConflict, "version_conflict"},
	{notice.ErrDeleted, http.StatusConflict, "notice_deleted"},
	{notice.ErrExternalIDTaken, http.StatusConflict, "external_id_taken"},
	{account.ErrNameTaken, http.StatusConflict, "username_taken"},
	{account.ErrNoPassword, http.StatusConflict, "no_password"},
	{account.ErrLastAdmin, http.StatusConflict, "last_admin"},
	{leaderboard.ErrHasScores, http.StatusConflict, "has_scores"},
	{session.ErrLimit, http.StatusConflict, "session_limit"},

	{leaderboard.ErrKeyReused, http.StatusUnprocessableEntity, "idempotency_key_reused"},
	{password.ErrBusy, http.StatusServiceUnavailable, "busy"},
}

// refusalOf returns the answer to one of the refusals, or nil.
func refusalOf(err error) *Problem {
	for _, r := range refusals {
		if errors.Is(err, r.err) {
			return newProblem(r.status, r.code, r.err.Error())
		}
	}
	return nil
}
