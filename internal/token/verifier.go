package token

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

var (
	// ErrInvalid means that the token is not one that this installation accepts.
	ErrInvalid = errors.New("the token is not valid")
	// ErrExpired means that the token was good, and its time is up.
	ErrExpired = errors.New("the token has expired")
)

const maxLength = 16 << 10

// A Credential says whose a token is, and which session or token to look up.
type Credential struct {
	UserID string
	// SessionID is set in Marquee's own tokens, and the rest in external ones.
	SessionID string
	Subject   string
	Hash      string
	IssuedAt  int64 // a Unix second, or 0 if the token does not say
	ExpiresAt int64
}

// Verified is what a genuine, unexpired token says.
type Verified struct {
	Credential
	Until int64 // the Unix second from which it must be verified again
}

// A Verifier checks access tokens.
type Verifier struct {
	signer   Signer
	external *External
	now      func() time.Time
}

// NewVerifier returns a verifier. external is nil if the app has no login of its own.
func NewVerifier(signer Signer, external *External, now func() time.Time) *Verifier {
	return &Verifier{signer, external, now}
}

// Verify checks a token's signature and its times.
func (v *Verifier) Verify(ctx context.Context, token string) (*Verified, error) {
	if len(token) > maxLength {
		return nil, ErrInvalid
	}
	result, err := v.verify(ctx, token)
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return nil, ErrExpired
	case errors.Is(err, ErrNoKeys):
		return nil, ErrNoKeys
	case err != nil:
		return nil, ErrInvalid
	}
	return result, nil
}

func (v *Verifier) verify(ctx context.Context, token string) (*Verified, error) {
	unverified, _, err := jwt.NewParser().ParseUnverified(token, jwt.MapClaims{})
	if err != nil {
		return nil, err
	}
	if unverified.Header["kid"] != ownKeyID && v.external != nil {
		return v.external.verify(ctx, token, v.now())
	}
	var claims jwtClaims
	_, err = jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return v.signer.accessKey(), nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(), jwt.WithTimeFunc(v.now))
	if err != nil {
		return nil, err
	}
	return &Verified{Credential{UserID: claims.Subject, SessionID: claims.SessionID}, claims.ExpiresAt.Unix()}, nil
}
