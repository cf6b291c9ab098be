package ranking

import (
	"context"
	"errors"
)

// A Table is the database's own answers for a [Leaderboard]. They are slower than the sorted set's,
// and serve while that is missing.
type Table interface {
	// Range is as [Projection.Range].
	Range(ctx context.Context, offset, count int) (Slice, error)
	// Above counts the entries that rank above a member's, or returns [ErrNotRanked].
	Above(ctx context.Context, member string) (int, error)
}

// A Set is the scores in order: a [Projection] in Redis, or a [Local].
type Set interface {
	CatchUp(ctx context.Context) error
	Sync(ctx context.Context) error
	Range(ctx context.Context, offset, count int) (Slice, error)
	Around(ctx context.Context, member string, reach int) (Slice, error)
}

// A Leaderboard reads one period of scores. Write them to the database as [Rules.Submit] says; every
// read shows what was committed before it.
type Leaderboard struct {
	Table Table
	// Set follows the same scores. Without it, every read goes to the Table.
	Set Set
	// Missing is called when the set needs its Sync, which for a large one is better done
	// in the background. If it is nil, the reader rebuilds.
	Missing func()
}

// Page returns up to count entries after skipping offset, the best first.
func (l Leaderboard) Page(ctx context.Context, offset, count int) (Slice, error) {
	if l.setIsCurrent(ctx) {
		if s, err := l.Set.Range(ctx, offset, count); err == nil {
			return s, nil
		}
	}
	return l.Table.Range(ctx, offset, count)
}

// Around returns a member's entry with up to reach entries on either side, or [ErrNotRanked].
func (l Leaderboard) Around(ctx context.Context, member string, reach int) (Slice, error) {
	if l.setIsCurrent(ctx) {
		if s, err := l.Set.Around(ctx, member, reach); err == nil || errors.Is(err, ErrNotRanked) {
			return s, err
		}
	}
	// The member can move between the two questions.
	for range 10 {
		above, err := l.Table.Above(ctx, member)
		if err != nil {
			return Slice{}, err
		}
		const slack = 20
		first := max(0, above-reach-slack)
		s, err := l.Table.Range(ctx, first, above-first+reach+slack+1)
		if at := s.Index(member); err != nil || at >= 0 {
			from := max(0, at-reach)
			s.Offset, s.Entries = s.Offset+from, s.Entries[from:min(len(s.Entries), at+reach+1)]
			return s, err
		}
	}
	return Slice{}, errors.New("ranking: the member keeps moving")
}

func (l Leaderboard) setIsCurrent(ctx context.Context) bool {
	if l.Set == nil {
		return false
	}
	if l.Missing == nil {
		return l.Set.Sync(ctx) == nil
	}
	err := l.Set.CatchUp(ctx)
	if errors.Is(err, ErrNotBuilt) {
		l.Missing()
	}
	return err == nil
}
