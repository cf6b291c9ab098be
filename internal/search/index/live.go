package index

import (
	"math"
	"time"
)

func (f *facts) liveAt(now int64) bool { return f.from <= now && now < f.until }

// liveness tells which documents are live, and notes when that next changes for any that it is asked about.
type liveness struct {
	now, until int64
}

func (l *liveness) admits(f *facts) bool {
	if f.until > l.now {
		if l.until = min(l.until, f.until); f.from > l.now {
			l.until = min(l.until, f.from)
		}
	}
	return f.liveAt(l.now)
}

// next is the zero time if nothing will change.
func (l *liveness) next() time.Time {
	if l.until == math.MaxInt64 {
		return time.Time{}
	}
	return time.UnixMicro(l.until)
}

// nextChange is when any document is next published or expires.
func (x *Index) nextChange(now time.Time) time.Time {
	x.mu.RLock()
	defer x.mu.RUnlock()
	clock := liveness{now: now.UnixMicro(), until: math.MaxInt64}
	for i := range x.facts {
		clock.admits(&x.facts[i])
	}
	return clock.next()
}
