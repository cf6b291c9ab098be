package history

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"example.com/marquee/internal/events"
	"example.com/marquee/internal/periodic"
	"example.com/marquee/models"
)

// followEvery leaves the pipeline its share of the second that a list may lag.
const followEvery = 200 * time.Millisecond

// additions knows by which revision each list was last added to. Lists share its slots, and one that
// shares with a busy list is only read again more often.
type additions struct {
	events.Follower
	slots [1 << 17]atomic.Int64
	// Nothing is known of what happened up to floor, or after latest.
	floor, latest atomic.Int64
}

func (a *additions) slot(key listKey) *atomic.Int64 {
	return &a.slots[(xxhash.Sum64String(key.UserID)+uint64(key.List.Length()))%uint64(len(a.slots))]
}

func (a *additions) revision(key listKey) int64 {
	return max(a.floor.Load(), a.slot(key).Load())
}

// Run follows additions and prunes old entries, until ctx ends.
func (l *Lists) Run(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return periodic.Run(ctx, l.Log, "follow history", followEvery, l.follow) })
	group.Go(func() error { return periodic.Run(ctx, l.Log, "prune history", time.Minute, l.prune) })
	return group.Wait()
}

func (l *Lists) follow(ctx context.Context) error {
	a := &l.added
	return a.Advance(ctx, l.Feed, func(ctx context.Context, step events.Step) error {
		a.latest.Store(step.To)
		if step.Afresh {
			a.floor.Store(step.To)
			for i := range a.slots {
				a.slots[i].Store(0)
			}
			return nil
		}
		changed, err := l.Feed.DB.HistoryChangesSince(ctx, step.From)
		for _, key := range changed {
			a.slot(key).Store(step.To)
		}
		return err
	})
}

// prune deletes what is past its retention, or past the end of its list. Reads leave both out already.
func (l *Lists) prune(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if l.pruned == 0 {
		l.pruned = l.added.floor.Load()
	}
	var revision int64
	err := l.Feed.DB.Transaction(ctx, func(tx *models.Tx) (err error) {
		if revision, err = tx.Raise(events.Revisions); err != nil {
			return err
		}
		return tx.PruneHistory(l.Feed.Now().Add(-l.Retention), l.pruned)
	})
	if err == nil {
		l.pruned = revision
	}
	return err
}
