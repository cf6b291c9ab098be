package handlers_test

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/marquee/internal/testenv"
)

func (s site) signed(method jwt.SigningMethod, keyID string, key any, claims jwt.MapClaims) testenv.Client {
	t := jwt.NewWithClaims(method, claims)
	t.Header["kid"] = keyID
	token, err := t.SignedString(key)
	testenv.Check(s.T, err)
	return s.Bearer(token)
}

func TestOnlyGoodTokensOfTheAppsLoginAreAccepted(t *testing.T) {
	s := newSite(t, "auth.external.secret", testenv.ExternalSecret, "auth.external.issuer", "app", "auth.registration", "on")
	local := s.Register("kim")
	own, _, err := jwt.NewParser().ParseUnverified(local.Access, jwt.MapClaims{})
	testenv.Check(t, err)
	ownClaims, ownKeyID := own.Claims.(jwt.MapClaims), own.Header["kid"].(string)
	secret, good := []byte(testenv.ExternalSecret), testenv.Claims("kim", fields{"iss": "app"})
	with := func(name string, value any) testenv.Client {
		return s.External("kim", fields{"iss": "app", name: value})
	}

	for name, caller := range map[string]testenv.Client{
		"expired":                 with("exp", time.Now().Unix()-1),
		"without exp":             with("exp", nil),
		"without sub":             with("sub", nil),
		"with NUL in sub":         with("sub", "a\x00"),
		"without aud":             with("aud", nil),
		"for another audience":    with("aud", "other"),
		"of another issuer":       s.External("kim", fields{"iss": "other"}),
		"from the future":         with("iat", time.Now().UnixMilli()),
		"unsigned":                s.signed(jwt.SigningMethodNone, "", jwt.UnsafeAllowNoneSignatureType, good),
		"of another algorithm":    s.signed(jwt.SigningMethodHS512, "", secret, good),
		"with another secret":     s.signed(jwt.SigningMethodHS256, "", []byte("other"), good),
		"ours, unsigned":          s.signed(jwt.SigningMethodNone, ownKeyID, jwt.UnsafeAllowNoneSignatureType, ownClaims),
		"ours, signed by the app": s.signed(jwt.SigningMethodHS256, ownKeyID, secret, ownClaims),
	} {
		testenv.Equal(t, "a token "+name, []int{caller.Get("/me").Status, caller.Get("/notices").Status}, []int{401, 401})
	}

	// No claim makes its holder a local user, or staff.
	for _, subject := range []string{"kim", local.ID} {
		me := s.External(subject, fields{"iss": "app", "role": "admin", "sid": ownClaims["sid"], "aud": []string{"x", "marquee"}}).Get("/me").Want(200)
		testenv.Equal(t, "who", []any{me.Text("id") == local.ID, me.Text("role"), me.Text("subject"), me.Value("username")}, []any{false, "user", subject, nil})
	}
}

func TestAnExternalTokenCanBeExchangedAndRevoked(t *testing.T) {
	s := newSite(t, "auth.external.secret", testenv.ExternalSecret)
	testenv.Equal(t, "registration", s.Do("POST", "/auth/register", fields{"username": "kim", "password": testenv.Password}).Outcome(), "registration_closed")
	first, second := s.External("kim", nil), s.External("kim", nil)
	session := s.Session(first.Do("POST", "/auth/exchange", nil), 200)
	testenv.Equal(t, "the same person", second.Get("/me").Text("id"), session.ID)

	first.Do("POST", "/auth/logout", nil).Want(204)
	testenv.Equal(t, "after one is signed out", first.Get("/me").Outcome()+" "+second.Get("/me").Outcome()+" "+session.Get("/me").Outcome(), "signed_out ok ok")

	ahead := s.External("ahead", fields{"iat": time.Now().Unix() + 20})
	s.Admin().Do("DELETE", "/admin/users/"+ahead.Get("/me").Text("id")+"/sessions", nil).Want(204)
	ahead.Get("/me").Want(401)

	later := time.Now().Unix() + 30
	for i, revoke := range []func(person testenv.Client, id string){
		func(person testenv.Client, _ string) { person.Do("DELETE", "/me/sessions", nil).Want(204) },
		func(person testenv.Client, _ string) { person.Do("DELETE", "/me", nil).Want(204) },
		func(_ testenv.Client, id string) {
			s.Admin().Do("PATCH", "/admin/users/"+id, fields{"banned": true}).Want(200)
			testenv.Equal(t, "during a ban", s.External("2", fields{"iat": later}).Get("/me").Outcome(), "banned")
			s.Admin().Do("PATCH", "/admin/users/"+id, fields{"banned": false}).Want(200)
		},
	} {
		subject := fmt.Sprint(i)
		used, unused := s.External(subject, nil), s.External(subject, nil)
		session := s.Session(used.Do("POST", "/auth/exchange", nil), 200)
		revoke(used, session.ID)
		s.External(subject, fields{"iat": later}).Get("/me").Want(200)
		for _, old := range []testenv.Client{used, unused, session.Client, s.External(subject, fields{"iat": nil})} {
			testenv.Equal(t, fmt.Sprint("an earlier token, case ", i), old.Get("/me").Outcome(), "signed_out")
		}
	}
}

func TestKeysFromAJWKSCanRotate(t *testing.T) {
	var published atomic.Value
	keys := map[string]ed25519.PrivateKey{}
	publish := func(id string) ed25519.PublicKey {
		public, private, err := ed25519.GenerateKey(nil)
		testenv.Check(t, err)
		keys[id] = private
		published.Store(fmt.Sprintf(`{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}]}`, id, base64.RawURLEncoding.EncodeToString(public)))
		return public
	}
	public := publish("old")
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, published.Load()) }))
	t.Cleanup(issuer.Close)
	s := newSite(t, "auth.external.jwks_url", issuer.URL)
	with := func(id string) testenv.Client {
		return s.signed(jwt.SigningMethodEdDSA, id, keys[id], testenv.Claims("kim", nil))
	}

	old := keys["old"]
	with("old").Get("/me").Want(200)
	for _, secret := range [][]byte{public, {0}} {
		s.signed(jwt.SigningMethodHS256, "old", secret, testenv.Claims("kim", nil)).Get("/me").Want(401)
	}
	testenv.Background(t, func(ctx context.Context) error {
		testenv.Together(4, func(int) {
			for ctx.Err() == nil {
				s.signed(jwt.SigningMethodEdDSA, "made up", old, testenv.Claims("kim", nil)).Get("/me")
			}
		})
		return nil
	})
	publish("new")
	testenv.Equal(t, "a token of the new key", strings.HasPrefix(with("new").Get("/me").Text("id"), "ext_"), true)
	with("old").Get("/me").Want(401)
	issuer.Close()
	with("old").Get("/me").Want(503)
}
