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

// firstBucket returns where the window starts when it ends in the given bucket.
func (w Window) firstBucket(last int64) int64 {
	length := 24 * time.Hour
	if w == Hour {
		length = time.Hour
	}
	return last - int64(length/bucketLength) + 1
}

const (
	// crowd is how many people make a term public that is not a phrase of a title.
	crowd = 5
	// candidates is how many of the top terms are considered for publication.
	candidates = 1000
)

// counts is the [ranking.Source] of one window during one bucket. Counts only rise in that time, so
// the top of the ranking and the terms that have changed since are all that its set needs.
type counts struct {
	db          *models.DB
	firstBucket int64
}

func (c counts) Version(ctx context.Context) (int64, error) {
	return c.db.Counter(ctx, events.Revisions)
}

func (c counts) All(ctx context.Context) ([]ranking.Entry, error) {
	return c.Since(ctx, 0)
}

func (c counts) Since(ctx context.Context, revision int64) ([]ranking.Entry, error) {
	terms, err := c.db.PopularTerms(ctx, models.TermFilter{
		FromBucket: c.firstBucket, MinSearchers: crowd, AfterRevision: revision, Limit: candidates,
	})
	entries := make([]ranking.Entry, len(terms))
	for i, t := range terms {
		entries[i] = ranking.Entry{Member: t.Term, Score: t.Searchers}
	}
	return entries, err
}
