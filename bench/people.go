package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"

	"example.com/marquee/internal/session"
)

const (
	signedInPeople = 1000
	manyClients    = 100_000
)

// signIn starts sessions, each with ten recent searches. They come from the app's own login, which
// saves hashing a password for each, and are ordinary sessions from then on.
func (b *bench) signIn(count int) ([]session.Grant, error) {
	searches, err := b.searches()
	grants := make([]session.Grant, count)
	for i := 0; i < count && err == nil; i++ {
		_, err = b.call(http.MethodPost, api+"/auth/exchange", b.externalToken(), "", &grants[i])
		for j := 0; j < 10 && err == nil; j++ {
			_, err = b.call(http.MethodGet, searches[(i*7+j)%min(len(searches), 500)], grants[i].AccessToken, "", nil)
		}
	}
	return grants, err
}

// externalToken is the app's own token for a new person.
func (b *bench) externalToken() string {
	claims := jwt.MapClaims{"sub": rand.Text(), "aud": "marquee", "exp": time.Now().Add(time.Hour).Unix()}
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(b.token)) // any key will do for HMAC
	return token
}

// externalPeople returns the tokens of people who have each made one request.
func (b *bench) externalPeople(count int) ([]string, error) {
	tokens := make([]string, count)
	var group errgroup.Group
	group.SetLimit(http.DefaultMaxIdleConnsPerHost)
	for i := range tokens {
		group.Go(func() error {
			tokens[i] = b.externalToken()
			_, err := b.call(http.MethodPost, api+"/me/heartbeat", tokens[i], "", nil)
			return err
		})
	}
	return tokens, group.Wait()
}

func accessTokens(grants []session.Grant) (tokens []string) {
	for _, grant := range grants {
		tokens = append(tokens, grant.AccessToken)
	}
	return tokens
}

func asEach(tokens []string, request string) (l load) {
	for _, token := range tokens {
		l.requests = append(l.requests, request+"\t"+token)
	}
	return l
}

// people measures what being signed in, or being one of many, costs a cached read, and times the
// routes of an account.
func (b *bench) people() error {
	if !b.only.MatchString("People") {
		return nil
	}
	log.Print("measuring: People")
	grants, err1 := b.signIn(min(signedInPeople, b.count/10))
	id, err2 := b.noticeOfSize(2000)
	searches, err3 := b.searches()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}

	printHeading("People", "Read | Who | "+sampleHeading+" | Ratio to a guest | Target", 2)
	for _, read := range []struct {
		name, path string
		gzip       bool
	}{
		{"Small notice", noticePath(id), false}, {"List", api + "/notices", false}, {"Search page", searches[0], false},
		{"Home", api + "/home", false}, {"Home, gzip", api + "/home", true},
	} {
		guest, signedIn, crowd := gets(read.path), asEach(accessTokens(grants), "GET "+read.path), gets(read.path)
		guest.gzip, signedIn.gzip, crowd.gzip, crowd.addresses = read.gzip, read.gzip, read.gzip, manyClients
		medians, _, err := b.alternate(trial{b.marquee, guest}, trial{b.marquee, signedIn}, trial{b.marquee, crowd})
		if err != nil {
			return err
		}
		fmt.Printf("| **%s** | A guest | %v | | |\n", read.name, medians[0])
		fmt.Printf("| | %d people, signed in | %v | %.2f× | 0.8× |\n", len(grants), medians[1], medians[1].rate/medians[0].rate)
		fmt.Printf("| | %d addresses | %v | %.2f× | 0.7× |\n", manyClients, medians[2], medians[2].rate/medians[0].rate)
	}
	return b.accounts(grants)
}

func (b *bench) accounts(grants []session.Grant) error {
	const login = `{"username":"bench","password":"a password to time"}`
	if _, err := b.call(http.MethodPost, api+"/auth/register", "", login, nil); err != nil {
		return err
	}
	printHeading("Accounts", "Work | "+sampleHeading, 1)
	err := b.timeEach(
		work{"Heartbeat", asEach(accessTokens(grants), "POST "+api+"/me/heartbeat")},
		work{"Recent searches", asEach(accessTokens(grants), "GET "+api+"/me/searches")},
		work{"Activity", asEach(accessTokens(grants), "GET "+api+"/me/activity")},
		work{"Sign-in, four at a time", load{requests: []string{"POST " + api + "/auth/login\t\t" + login}, connections: 4}},
	)
	if err != nil {
		return err
	}
	// Each refresh needs the answer to the one before, which wrk cannot give it.
	s, err := b.measureInTurn(func() error {
		_, err := b.call(http.MethodPost, api+"/auth/refresh", "", `{"refresh_token":"`+grants[0].RefreshToken+`"}`, &grants[0])
		return err
	})
	fmt.Printf("| Refresh, one at a time | %v |\n", s)
	return err
}

// measureInTurn times calls from this process, one after another, for the length of a run.
func (b *bench) measureInTurn(call func() error) (sample, error) {
	var times []time.Duration
	before, start := usageOf(b.marquee.process.Pid), time.Now()
	for time.Since(start) < b.duration {
		sent := time.Now()
		if err := call(); err != nil {
			return sample{}, err
		}
		times = append(times, time.Since(sent))
	}
	after := usageOf(b.marquee.process.Pid)
	slices.SortFunc(times, cmp.Compare)
	return sample{
		requests: len(times), rate: float64(len(times)) / time.Since(start).Seconds(), p99: times[len(times)*99/100],
		cpu: (after.cpu - before.cpu) / time.Duration(len(times)), resident: after.resident,
	}, nil
}
