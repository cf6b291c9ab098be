package session

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"example.com/marquee/cache"
	"example.com/marquee/internal/account"
	"example.com/marquee/internal/token"
	"example.com/marquee/models"
)

// A Person is a signed-in user, and the credential that they came with.
type Person struct {
	User              account.User     `json:"user"`
	Credential        token.Credential `json:"credential"`
	HistoryGeneration int64            `json:"history_generation"`
	// Refusal, if set, is why the credential no longer works. That is cached too, so that a revoked
	// token costs no more than a good one.
	Refusal refusal `json:"refusal,omitzero"`

	// Seen is when this node last reported the person as present.
	Seen atomic.Int64 `json:"-"`
}

type refusal string

const (
	banned      refusal = "banned"
	noIssueTime refusal = "no_issue_time"
	signedOut           = refusal(models.SignedOut)
)

func (r refusal) err() error {
	switch r {
	case "":
		return nil
	case banned:
		return ErrBanned
	case noIssueTime:
		return ErrNoIssueTime
	case refusal(models.SignedInElsewhere):
		return ErrSignedInElsewhere
	case refusal(models.TokenReused):
		return ErrTokenReused
	}
	return ErrSignedOut
}

// Authenticate returns the person behind an access token.
func (s *Sessions) Authenticate(ctx context.Context, accessToken string) (*Person, error) {
	credential, err := s.Verifier.Verify(ctx, accessToken)
	if err != nil {
		return nil, err
	}
	return s.person(ctx, credential)
}

func (s *Sessions) person(ctx context.Context, credential *token.Credential) (*Person, error) {
	version, err := s.Feed.ConfirmedVersion(ctx, account.Ref(credential.UserID))
	if err != nil {
		return nil, err
	}
	p, _, err := s.people.Get(ctx, *credential, version)
	if err != nil {
		return nil, err
	}
	if p.Refusal != "" {
		return nil, p.Refusal.err()
	}
	return p, nil
}

func (s *Sessions) load(ctx context.Context, c token.Credential) (loaded cache.Item[*Person], err error) {
	u, err := s.Feed.DB.User(ctx, c.UserID)
	if err != nil && !errors.Is(err, models.ErrNotFound) {
		return loaded, err
	}
	var refused refusal
	if c.SessionID != "" {
		refused, loaded.Until, err = s.checkSession(ctx, u, c.SessionID)
	} else {
		u, refused, err = s.checkExternal(ctx, u, c)
	}
	if loaded.Value = (&Person{Refusal: refused}); refused == "" {
		loaded.Value = &Person{User: account.UserOf(u), Credential: c, HistoryGeneration: u.HistoryGeneration}
	}
	return loaded, err
}

// checkSession says why a session is refused, or else until when it lasts.
func (s *Sessions) checkSession(ctx context.Context, u models.User, id string) (_ refusal, until time.Time, _ error) {
	session, err := s.Feed.DB.Session(ctx, id)
	if errors.Is(err, models.ErrNotFound) || err == nil && u.Deleted() {
		return signedOut, until, nil
	}
	refused := sessionRefusal(u, session, s.Feed.Now())
	if refused == "" {
		until = session.ExpiresAt
	}
	return refused, until, err
}

func sessionRefusal(u models.User, session models.Session, now time.Time) refusal {
	switch {
	case u.Banned:
		return banned
	case session.Ended == "" && !session.ExpiresAt.After(now):
		return signedOut
	}
	return refusal(session.Ended)
}

// checkExternal says whether an external token is refused. The first good one makes its user.
func (s *Sessions) checkExternal(ctx context.Context, u models.User, c token.Credential) (models.User, refusal, error) {
	if revoked, err := s.Feed.DB.TokenRevoked(ctx, c.Hash); revoked || err != nil {
		return u, signedOut, err
	}
	var err error
	// An issuer whose clock is ahead makes tokens that a later sign-out would take for newer than itself.
	ahead := c.IssuedAt > max(s.Feed.Now().Unix(), u.LatestIssue)
	if (u.Deleted() || ahead) && externalRefusal(u, c) == "" {
		err = s.Feed.DB.Transaction(ctx, func(tx *models.Tx) (err error) {
			u, err = tx.AdmitExternalUser(models.User{ID: c.UserID, Subject: &c.Subject, Role: models.RoleUser, LatestIssue: c.IssuedAt, CreatedAt: s.Feed.Now()})
			return err
		})
	}
	return u, externalRefusal(u, c), err
}

func externalRefusal(u models.User, c token.Credential) refusal {
	switch {
	case u.Banned:
		return banned
	case u.TokensAfter == 0 || c.IssuedAt > u.TokensAfter:
		return ""
	case c.IssuedAt == 0:
		return noIssueTime
	}
	return signedOut
}
