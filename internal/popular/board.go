package popular

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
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

	key string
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
	StaleIfError time.Duration
	Log          *slog.Logger
}

// A Board publishes the rankings.
type Board struct {
	BoardOptions
	rankings *cache.Cache[Query, *response.Body]
	// closed is the last bucket whose start this node has seen to.
	closed int64
}

// NewBoard returns a board.
func NewBoard(options BoardOptions, counters *cache.Counters) *Board {
	b := &Board{BoardOptions: options}
	b.rankings = cache.New(cache.Options[Query, *response.Body]{
		Load: b.load, Name: func(q Query) string { return fmt.Sprint(q) }, Size: (*response.Body).Size, MaxBytes: 4 << 20,
		TTL: rankingTTL, StaleIfError: options.StaleIfError, Counters: counters, Now: options.Feed.Now,
	})
	return b
}

// Top returns a [Ranking]. It follows the index, so a term goes with the last notice that held it.
func (b *Board) Top(ctx context.Context, q Query) (*response.Body, cache.Source, error) {
	version, err := b.Indexer.Version(ctx)
	if err != nil {
		return nil, 0, err
	}
	return b.rankings.Get(ctx, q, version)
}

// Close ends the loads in flight.
func (b *Board) Close() error {
	b.rankings.Close()
	return nil
}

func (b *Board) load(ctx context.Context, q Query) (loaded cache.Item[*response.Body], err error) {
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
	if loaded.Value, err = response.New(Ranking{Window: q.Window, AsOf: now.Truncate(time.Second), Items: terms}); err == nil {
		loaded.Value.ETag = timeless.ETag
	}
	return loaded, err
}

// publicTerms walks down the candidates until it has enough that may be shown.
func (b *Board) publicTerms(ctx context.Context, q Query, now time.Time) ([]Term, error) {
	source := counts{b.DB, q.Window.firstBucket(bucketOf(now))}
	entries, err := b.candidates(ctx, q.Window, source)
	if err != nil {
		return nil, err
	}
	var terms []Term
	for part := range slices.Chunk(entries, 2*q.Limit+20) {
		spellings, err := b.spellings(ctx, part, source.firstBucket)
		if err != nil {
			return nil, err
		}
		for _, entry := range part {
			// Last comes the term without spaces, for when notices write as one word what people type as two.
			spellings := append(spellings[entry.Member], entry.Member)
			at := slices.IndexFunc(spellings, func(spelling string) bool { return b.isPublic(spelling, entry.Score, now) })
			if at < 0 {
				continue
			}
			terms = append(terms, Term{Rank: len(terms) + 1, Term: spellings[at], Searchers: entry.Score, key: entry.Member})
			if len(terms) == q.Limit {
				return terms, nil
			}
		}
	}
	return terms, nil
}

// candidates reads the window's sorted set. Without Redis it asks SQL the same question.
func (b *Board) candidates(ctx context.Context, window Window, source counts) ([]ranking.Entry, error) {
	name := fmt.Sprintf("popular:%s:%d", window, source.firstBucket)
	set := ranking.NewProjection(b.Redis, b.Feed.Namespace(), name, 2*bucketLength, source)
	if set.Sync(ctx) == nil {
		if entries, err := set.Range(ctx, 0, candidates); err == nil {
			return entries, nil
		}
	}
	return source.All(ctx)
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

func (b *Board) isPublic(spelling string, searchers int64, now time.Time) bool {
	phrase := index.NewPhrase(spelling)
	return (searchers >= crowd || b.Indexer.Index.InTitle(phrase, now)) && b.Indexer.Index.InOneDocument(phrase, now)
}
