package popular

import (
	"context"
	"time"

	"example.com/marquee/internal/events"
	"example.com/marquee/internal/periodic"
	"example.com/marquee/models"
)

// Run does the work that is due as each bucket begins, until ctx ends.
func (b *Board) Run(ctx context.Context) error {
	return periodic.Run(ctx, b.Log, "close a bucket of searches", 5*time.Second, func(ctx context.Context) error {
		if now := b.Feed.Now(); b.Indexer.Built() && bucketOf(now) > b.closed {
			return b.closeBucket(ctx, now)
		}
		return nil
	})
}

// closeBucket keeps the rankings for telling movement later, and forgets the searches that have
// left every window. Every node does it, and all but the first find it done.
func (b *Board) closeBucket(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	bucket := bucketOf(now)
	var rankings []models.SearchRanking
	for _, window := range []Window{Hour, Day} {
		terms, err := b.publicTerms(ctx, Query{window, MaxLimit}, now)
		if err != nil {
			return err
		}
		kept := models.SearchRanking{Span: string(window), Bucket: bucket, Terms: make([]string, len(terms))}
		for i, term := range terms {
			kept.Terms[i] = term.key
		}
		rankings = append(rankings, kept)
	}
	err := b.DB.Transaction(ctx, func(tx *models.Tx) error {
		// This takes a turn among the batches, which would otherwise move people out of pruned buckets.
		if _, err := tx.Raise(events.Revisions); err != nil {
			return err
		}
		if err := tx.SaveSearchRankings(rankings); err != nil {
			return err
		}
		if err := tx.PruneSearchDays(dayOf(now, b.Zone, MaxReportDays)); err != nil {
			return err
		}
		return tx.PruneSearches(b.trending(Day).FirstBucket(now))
	})
	if err == nil {
		b.closed = bucket
	}
	return err
}
