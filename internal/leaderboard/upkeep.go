package leaderboard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/marquee/internal/periodic"
	"example.com/marquee/lock"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

const (
	// setTTL is how long a sorted set stays in Redis after its last change.
	setTTL = 24 * time.Hour
	// receiptTTL is how long an Idempotency-Key is remembered.
	receiptTTL = 24 * time.Hour
	// rebuildLock is how long other nodes leave a rebuild to the one that started it. After that two
	// may be at work, which is only wasteful.
	rebuildLock = 30 * time.Second
)

func setName(scores models.Scores) string {
	return fmt.Sprint("leaderboard:", scores.Board, ":", scores.Period)
}

func (b *Boards) set(scores models.Scores) *ranking.Projection {
	return ranking.NewProjection(b.Peers, b.Feed.Namespace(), setName(scores), setTTL, scores)
}

func (b *Boards) ranked(scores models.Scores) ranking.Leaderboard {
	if b.Peers == nil {
		return ranking.Leaderboard{Table: scores}
	}
	return ranking.Leaderboard{Table: scores, Set: b.set(scores), Missing: func() {
		select {
		case b.missing <- scores:
		default: // the next read asks again
		}
	}}
}

// Run rebuilds the sorted sets that readers miss, and forgets old idempotency keys, until ctx ends.
func (b *Boards) Run(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return periodic.Run(ctx, b.Log, "rebuild a leaderboard", 0, b.rebuildNext) })
	group.Go(func() error {
		return periodic.Run(ctx, b.Log, "prune idempotency keys", 10*time.Minute, func(ctx context.Context) error {
			return b.Feed.DB.Transaction(ctx, func(tx *models.Tx) error { return tx.PruneReceipts(b.Feed.Now().Add(-receiptTTL)) })
		})
	})
	return group.Wait()
}

func (b *Boards) rebuildNext(ctx context.Context) error {
	var scores models.Scores
	select {
	case scores = <-b.missing:
	case <-ctx.Done():
		return nil
	}
	// Anyone can ask for any date, so a period without scores gets no keys.
	if some, _, err := scores.Since(ctx, 0, 1); err != nil || len(some) == 0 {
		return err
	}
	held, err := b.Locks.TryLock(ctx, b.Feed.Namespace()+setName(scores)+":rebuild", lock.For(rebuildLock))
	if errors.Is(err, lock.ErrHeld) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = held.Unlock() }() // it expires anyway
	return b.set(scores).Sync(ctx)
}
