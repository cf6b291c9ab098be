package leaderboard

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/marquee/cache"
	"example.com/marquee/internal/periodic"
	"example.com/marquee/lock"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

const (
	// setTTL is how long a sorted set stays in Redis after its last change, or in memory before it is built again.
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

// maxLocalSets bounds the periods of boards that an embedded node ranks in memory.
const maxLocalSets = 64

func newLocalSets() *cache.Cache[models.Scores, *ranking.Local] {
	const weight = 1 << 20 // any will do, since they are only counted
	return cache.New(cache.Options[models.Scores, *ranking.Local]{
		Name: setName, Size: func(*ranking.Local) int { return weight }, MaxBytes: (maxLocalSets + 1) * weight, TTL: setTTL,
		Load: func(_ context.Context, scores models.Scores) (cache.Item[*ranking.Local], error) {
			return cache.Item[*ranking.Local]{Value: ranking.NewLocal(scores)}, nil
		},
	})
}

func (b *Boards) set(scores models.Scores) ranking.Set {
	if b.Peers != nil {
		return ranking.NewProjection(b.Peers, b.Feed.Namespace(), setName(scores), setTTL, scores)
	}
	local, _, err := b.locals.Get(context.Background(), scores, cache.Version{Namespace: b.Feed.Namespace()})
	if err != nil { // the node is stopping, and SQL answers for a set that is not built
		return ranking.NewLocal(scores)
	}
	return local
}

func (b *Boards) ranked(scores models.Scores) ranking.Leaderboard {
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
	if b.Peers == nil {
		return b.set(scores).Sync(ctx)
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
