package popular

import (
	"context"
	"time"

	"example.com/marquee/internal/events"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

// A Window is how far back a ranking looks.
type Window string

// The windows. Each ends with the current bucket, so it is up to five minutes short of its name.
const (
	Hour Window = "1h"
	Day  Window = "24h"
)

const bucketLength = 5 * time.Minute

func bucketOf(t time.Time) int64 {
	return ranking.Trending{Bucket: bucketLength}.BucketOf(t)
}

func (b *Board) trending(w Window) ranking.Trending {
	t := ranking.Trending{Redis: b.Redis, Prefix: b.Feed.Namespace() + "popular:", Counts: counts{b.DB}, Bucket: bucketLength, Window: 24 * time.Hour}
	if w == Hour {
		t.Window = time.Hour
	}
	return t
}

// counts is the [ranking.Counts] of the terms that may be public, so that junk cannot crowd them out.
type counts struct {
	db *models.DB
}

func (c counts) Version(ctx context.Context) (int64, error) {
	return c.db.Counter(ctx, events.Revisions)
}

func (c counts) Top(ctx context.Context, firstBucket, after int64, limit int) ([]ranking.Entry, error) {
	terms, err := c.db.PopularTerms(ctx, models.TermFilter{FromBucket: firstBucket, MinSearchers: crowd, AfterRevision: after, Limit: limit})
	entries := make([]ranking.Entry, len(terms))
	for i, t := range terms {
		entries[i] = ranking.Entry{Member: t.Term, Score: t.Searchers}
	}
	return entries, err
}
