package popular

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/marquee/cache"
	"example.com/marquee/internal/changes"
	"example.com/marquee/internal/response"
	"example.com/marquee/internal/search"
	"example.com/marquee/internal/search/index"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

// The lengths of a ranking.
const (
	DefaultLimit = 10
	MaxLimit     = 50
)

// rankingTTL leaves the write-behind pipeline its share of the 5 seconds that a ranking may lag.
const rankingTTL = 2 * time.Second

// A Ranking is the most searched public terms.
type Ranking struct {
	Window Window    `json:"window" enum:"24h,1h"`
	AsOf   time.Time `json:"as_of"`
	Items  []Term    `json:"items" nullable:"false"`
}

// A Term is one line of a ranking.
type Term struct {
	Rank         int    `json:"rank"`
	Term         string `json:"term" doc:"Its commonest spelling."`
	Searchers    int64  `json:"searchers" doc:"Distinct people."`
	PreviousRank *int   `json:"previous_rank" doc:"Its rank five to ten minutes ago. Null for a new entry."`

	key, typing string
}

// ranked is an encoded [Ranking], and its terms for suggestions to draw on.
type ranked struct {
	*response.Body
	terms []Term
}

// A Query selects a ranking.
type Query struct {
	Window Window
	Limit  int
}

// BoardOptions configure a [Board].
type BoardOptions struct {
	DB           *models.DB
	Redis        redis.UniversalClient
	Feed         *changes.Feed
	Indexer      *search.Indexer
	Zone         *time.Location
	StaleIfError time.Duration
	Log          *slog.Logger
}

// A Board publishes the rankings.
type Board struct {
	BoardOptions
	rankings    *cache.Cache[Query, ranked]
	suggestions *cache.Cache[string, *response.Body]
	blocks      *changes.Held[blockList]
	// closed is the last bucket whose start this node has seen to.
	closed int64
}

// NewBoard returns a board.
func NewBoard(options BoardOptions, counters *cache.Counters) *Board {
	b := &Board{BoardOptions: options}
	b.rankings = cache.New(cache.Options[Query, ranked]{
		Load: b.load, Name: func(q Query) string { return fmt.Sprint(q) }, Size: ranked.Size, MaxBytes: 4 << 20,
		TTL: rankingTTL, StaleIfError: options.StaleIfError, Counters: counters, Now: options.Feed.Now,
	})
	b.suggestions = cache.New(cache.Options[string, *response.Body]{
		Load: b.loadSuggestions, Name: strings.Clone, Size: (*response.Body).Size, MaxBytes: 4 << 20,
		TTL: rankingTTL, Counters: counters, Now: options.Feed.Now,
	})
	b.blocks = changes.Hold(options.Feed, blocksChanged, b.loadBlocks)
	return b
}

// Top returns a [Ranking]. It follows the index, so a term goes with the last notice that held it.
func (b *Board) Top(ctx context.Context, q Query) (*response.Body, cache.Source, error) {
	top, source, err := b.top(ctx, q)
	return top.Body, source, err
}

func (b *Board) top(ctx context.Context, q Query) (ranked, cache.Source, error) {
	version, err := b.Indexer.Version(ctx, blocksChanged)
	if err != nil {
		return ranked{}, 0, err
	}
	return b.rankings.Get(ctx, q, version)
}

// Close ends the loads in flight.
func (b *Board) Close() error {
	b.suggestions.Close()
	b.rankings.Close()
	return b.blocks.Close()
}

func (b *Board) load(ctx context.Context, q Query) (loaded cache.Item[ranked], err error) {
	now := b.Feed.Now()
	terms, err := b.publicTerms(ctx, q, now)
	if err != nil {
		return loaded, err
	}
	previous, err := b.DB.SearchRankingBefore(ctx, string(q.Window), bucketOf(now))
	if err != nil {
		return loaded, err
	}
	for i := range terms {
		if was := slices.Index(previous, terms[i].key); was >= 0 {
			terms[i].PreviousRank = new(was + 1)
		}
	}
	// The ETag leaves out the time, so that a client which polls gets a 304 until the ranking moves.
	timeless, err := response.New(Ranking{Window: q.Window, Items: terms})
	if err != nil {
		return loaded, err
	}
	loaded.Value.terms = terms
	if loaded.Value.Body, err = response.New(Ranking{Window: q.Window, AsOf: now.Truncate(time.Second), Items: terms}); err == nil {
		loaded.Value.ETag = timeless.ETag
	}
	return loaded, err
}

func (b *Board) policy(ctx context.Context, now time.Time) (policy, error) {
	blocks, _, err := b.blocks.Get(ctx)
	return policy{b.Indexer.Index, blocks, now}, err
}

// publicTerms walks down the most searched terms until it has enough that may be shown.
func (b *Board) publicTerms(ctx context.Context, q Query, now time.Time) ([]Term, error) {
	p, err := b.policy(ctx, now)
	if err != nil {
		return nil, err
	}
	trending := b.trending(q.Window)
	entries, err := trending.Top(ctx, now, ranking.MaxTrending)
	if err != nil {
		return nil, err
	}
	var terms []Term
	for part := range slices.Chunk(entries, 2*q.Limit+20) {
		spellings, err := b.spellings(ctx, part, trending.FirstBucket(now))
		if err != nil {
			return nil, err
		}
		for _, entry := range part {
			if spelling, reason := p.publicSpelling(entry.Member, spellings[entry.Member], entry.Score); reason == "" {
				terms = append(terms, Term{Rank: len(terms) + 1, Term: spelling, Searchers: entry.Score, key: entry.Member, typing: index.Typing(spelling)})
			}
			if len(terms) == q.Limit {
				return terms, nil
			}
		}
	}
	return terms, nil
}

// spellings returns the few commonest spellings of each term.
func (b *Board) spellings(ctx context.Context, entries []ranking.Entry, firstBucket int64) (map[string][]string, error) {
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Member
	}
	rows, err := b.DB.Spellings(ctx, keys, firstBucket)
	spellings := map[string][]string{}
	for _, row := range rows {
		if len(spellings[row.Term]) < 3 {
			spellings[row.Term] = append(spellings[row.Term], row.Spelling)
		}
	}
	return spellings, err
}
