// Package home puts an app's first screen together from parts that are cached already.
//
// The public parts are joined once for each change to any of them. A person's own part is added to
// the end of those bytes for each request, and is never in anything shared.
package home

import (
	"bytes"
	"context"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/marquee/cache"
	"example.com/marquee/internal/drop"
	"example.com/marquee/internal/history"
	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/popular"
	"example.com/marquee/internal/presence"
	"example.com/marquee/internal/response"
	"example.com/marquee/models"
)

// Screen is the first screen. A part that is unavailable is null, and the rest still comes.
type Screen struct {
	Notices        []notice.Summary       `json:"notices" doc:"The first ten of the list."`
	Popular        []popular.Term         `json:"popular" doc:"The Top-10 of the last 24 hours."`
	Online         *int64                 `json:"online"`
	Drops          []drop.Drop            `json:"drops" doc:"The ten newest that are open or sold out."`
	RecentSearches []history.RecentSearch `json:"recent_searches" doc:"Empty for a guest."`
}

// A Composer makes screens. Its exported fields are the sources of the parts.
type Composer struct {
	Notices  *notice.Reader
	Popular  *popular.Board
	Presence *presence.Tracker
	Drops    *drop.Drops
	History  *history.Lists

	joined atomic.Pointer[joined]
}

// parts are the public responses that a screen is made of. Each is nil if it is unavailable.
type parts struct {
	notices, popular, online, drops *response.Body
}

type joined struct {
	parts
	opening *response.Opening // up to the recent searches
	guest   *response.Body
}

// Guest returns the screen of somebody who is not signed in, and the source of its least fresh part.
func (c *Composer) Guest(ctx context.Context) (*response.Body, cache.Source, error) {
	j, source, err := c.public(ctx)
	if err != nil {
		return nil, source, err
	}
	return j.guest, source, nil
}

// Personal returns a user's screen, as its public opening and their own ending.
func (c *Composer) Personal(ctx context.Context, userID string) (*response.Opening, []byte, cache.Source, error) {
	j, source, err := c.public(ctx)
	if err != nil {
		return nil, nil, source, err
	}
	searches, err := c.History.Read(ctx, userID, models.RecentSearches)
	if err != nil {
		searches = []byte("null")
	}
	return j.opening, append(searches[:len(searches):len(searches)], '}'), source, nil
}

func (c *Composer) public(ctx context.Context) (*joined, cache.Source, error) {
	var now parts
	var source cache.Source
	take := func(body *response.Body, from cache.Source, err error) *response.Body {
		if err != nil {
			return nil
		}
		source = max(source, from)
		return body
	}
	now.notices = take(c.Notices.List(ctx, notice.ListQuery{Page: response.Page{Number: 1, Size: 10}}))
	if c.Popular.Indexer.Built() { // the rest of the screen need not wait for that
		now.popular = take(c.Popular.Top(ctx, popular.Query{Window: popular.Day, Limit: popular.DefaultLimit}))
	}
	now.drops = take(c.Drops.Read(ctx, drop.OnHome))
	// Without Redis the count is left out, rather than making the whole screen stale.
	if online, from, err := c.Presence.Online(); err == nil && from != cache.Stale {
		now.online = online
	}

	if j := c.joined.Load(); j != nil && j.parts == now {
		return j, source, nil
	}
	j, err := join(now)
	if err == nil {
		c.joined.Store(j)
	}
	return j, source, err
}

func join(p parts) (*joined, error) {
	var screen bytes.Buffer
	for _, part := range []struct {
		before string
		body   *response.Body
		member string
	}{
		{`{"notices":`, p.notices, "items"}, {`,"popular":`, p.popular, "items"}, {`,"online":`, p.online, "online"}, {`,"drops":`, p.drops, "items"},
	} {
		members := map[string]jsontext.Value{part.member: jsontext.Value("null")}
		if part.body != nil {
			if err := json.Unmarshal(part.body.Plain.Bytes, &members); err != nil {
				return nil, err
			}
		}
		screen.WriteString(part.before)
		screen.Write(members[part.member])
	}
	screen.WriteString(`,"recent_searches":`)
	opening := screen.Len()
	screen.WriteString("[]}")
	return &joined{p, response.NewOpening(screen.Bytes()[:opening]), response.FromJSON(screen.Bytes())}, nil
}
