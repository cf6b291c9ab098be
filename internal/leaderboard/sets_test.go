package leaderboard

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

// crowd is a board of that many members, which never changes.
type crowd int

func (crowd) Version(context.Context) (int64, error) { return 1, nil }

func (crowd) Since(context.Context, int64, int) ([]ranking.Entry, int64, error) { return nil, 0, nil }

func (c crowd) All(_ context.Context, yield func([]ranking.Entry) error) error {
	entries := make([]ranking.Entry, c)
	for i := range entries {
		entries[i] = ranking.Entry{Member: strconv.Itoa(i), Reached: int64(i)}
	}
	return yield(entries)
}

func TestAnEmbeddedNodeDropsTheSetsThatAreIdleOrTooMany(t *testing.T) {
	third := ranking.NewLocal(crowd(maxLocalMembers / 3))
	if err := third.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		l := locals{sets: map[string]*local{}}
		expect := func(what string, want ...string) {
			if got := slices.Sorted(maps.Keys(l.sets)); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", what, got, want)
			}
		}
		for board := range int64(4) {
			time.Sleep(time.Second)
			l.get("", models.Scores{Board: 0})
			l.keep("", models.Scores{Board: board}, third)
		}
		expect("the least recently used has gone", "leaderboard:0:", "leaderboard:2:", "leaderboard:3:")

		time.Sleep(localIdle + time.Second)
		l.get("", models.Scores{Board: 2})
		l.prune()
		expect("the idle have gone", "leaderboard:2:")
	})
}
