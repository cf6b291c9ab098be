package index

import (
	"cmp"
	"slices"
)

type match struct {
	score float32
	slot  uint32
}

// topMatches keeps the best of the matches offered. Of equal scores, the newer notice is better.
type topMatches struct {
	limit   int
	facts   []facts
	matches []match
	floor   float32
}

func (t *topMatches) offer(m match) {
	if m.score < t.floor {
		return
	}
	if t.matches = append(t.matches, m); len(t.matches) > 2*t.limit {
		t.settle()
	}
}

func (t *topMatches) settle() {
	slices.SortFunc(t.matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		fa, fb := &t.facts[a.slot], &t.facts[b.slot]
		return cmp.Or(cmp.Compare(fb.from, fa.from), cmp.Compare(fb.id, fa.id))
	})
	if len(t.matches) > t.limit {
		t.matches, t.floor = t.matches[:t.limit], t.matches[t.limit].score
	}
}
