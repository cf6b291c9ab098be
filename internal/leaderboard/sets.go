package leaderboard

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

const (
	// setTTL is how long a sorted set stays in Redis after its last change.
	setTTL = 24 * time.Hour
	// An embedded node drops a set that has not been used for localIdle, and the least recently used
	// while they have more than maxLocalMembers together. The last one used always stays.
	localIdle       = 30 * time.Minute
	maxLocalMembers = 1_000_000
)

func setName(scores models.Scores) string {
	return fmt.Sprint("leaderboard:", scores.Board, ":", scores.Period)
}

func (b *Boards) set(scores models.Scores) ranking.Set {
	if b.Peers == nil {
		return b.locals.get(b.Feed.Namespace(), scores)
	}
	return ranking.NewProjection(b.Peers, b.Feed.Namespace(), setName(scores), setTTL, scores)
}

func (b *Boards) ranked(scores models.Scores) ranking.Leaderboard {
	return ranking.Leaderboard{Table: scores, Set: b.set(scores), Missing: func() {
		select {
		case b.missing <- scores:
		default: // the next read asks again
		}
	}}
}

// locals are the sets that an embedded node has built.
type locals struct {
	mu   sync.Mutex
	sets map[string]*local
}

type local struct {
	*ranking.Local
	used time.Time
}

// get returns a set that is not built if it has none.
func (l *locals) get(namespace string, scores models.Scores) *ranking.Local {
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.sets[namespace+setName(scores)]; held != nil {
		held.used = time.Now()
		return held.Local
	}
	return ranking.NewLocal(scores)
}

func (l *locals) keep(namespace string, scores models.Scores, built *ranking.Local) {
	l.mu.Lock()
	l.sets[namespace+setName(scores)] = &local{built, time.Now()}
	l.mu.Unlock()
	l.prune()
}

func (l *locals) prune() {
	l.mu.Lock()
	defer l.mu.Unlock()
	members := 0
	for i, name := range slices.SortedFunc(maps.Keys(l.sets), func(a, b string) int { return l.sets[b].used.Compare(l.sets[a].used) }) {
		if members += l.sets[name].Len(); time.Since(l.sets[name].used) > localIdle || i > 0 && members > maxLocalMembers {
			delete(l.sets, name)
		}
	}
}
