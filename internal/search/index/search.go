package index

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

// BM25, with the title and the body scored apart and added.
const (
	k1          = 1.2
	b           = 0.75
	titleWeight = 0.6
	// namedBoost multiplies the score of a document whose title has every essential term.
	namedBoost = 2
	// helperWeight scales the terms that are not literal.
	helperWeight = 0.5
)

// A Query is a search among the documents that are live at Now.
type Query struct {
	Text     string
	Category string // empty for all
	Now      time.Time
	Offset   int
	Limit    int
}

// A Result is one page of matches, the best first.
type Result struct {
	Hits  []Hit
	Total int
	// Corrected is the query that was run instead, if any.
	Corrected string
	// Until is when a publication or an expiry changes the result, or zero if none will.
	Until time.Time
}

// A Hit is a document and its text with the matches marked. Both are escaped HTML.
type Hit struct {
	*Document
	TitleHTML   string
	SnippetHTML string
}

// A tally is what a document has gathered from the terms so far.
type tally struct {
	score   float32
	matched uint16
	titled  uint16
}

// tallies holds slices that are all zero.
var tallies = sync.Pool{New: func() any { return new([]tally) }}

// Search runs a query.
func (x *Index) Search(q Query) Result {
	terms := parse(q.Text)
	result, complete := x.rank(q, terms)
	if !complete {
		if corrected := x.Correct(q.Text, q.Now); corrected != "" {
			q.Text, terms = corrected, parse(corrected)
			result, _ = x.rank(q, terms)
			result.Corrected = corrected
		}
		// Any notice that comes or goes may change what is corrected.
		result.Until = x.nextChange(q.Now)
	}
	for i := range result.Hits {
		hit := &result.Hits[i]
		hit.TitleHTML, hit.SnippetHTML = highlightTitle(hit.Title, terms), snippet(hit.text(), q.Text, terms)
	}
	return result
}

// rank finds the page's documents, and reports whether any match has every essential term. It leaves
// terms sorted with the rarest first.
func (x *Index) rank(q Query, terms []queryTerm) (result Result, complete bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	category, known := x.categories[q.Category]
	if q.Category == "" {
		category = 0
	} else if !known {
		return result, true
	}

	pooled := tallies.Get().(*[]tally)
	defer tallies.Put(pooled)
	if len(*pooled) < len(x.facts) {
		*pooled = make([]tally, len(x.facts)+len(x.facts)/8)
	}
	scores := (*pooled)[:len(x.facts)]
	defer clear(scores)
	x.score(terms, scores)

	if phrases := quotations(q.Text); len(phrases) > 0 {
		x.dropUnquoted(scores, phrases, q.Now)
	}

	best, clock := topMatches{limit: q.Offset + q.Limit, facts: x.facts}, liveness{now: q.Now.UnixMicro(), until: math.MaxInt64}
	needed, all := minimumMatch(q.Text, terms)
	for slot, t := range scores {
		if t.matched < needed || category != 0 && x.facts[slot].category != category || !clock.admits(&x.facts[slot]) {
			continue
		}
		if t.titled >= all {
			t.score *= namedBoost
		}
		result.Total, complete = result.Total+1, complete || t.matched >= all
		best.offer(match{t.score, uint32(slot)})
	}
	result.Until = clock.next()
	best.settle()
	for _, m := range best.matches[min(q.Offset, len(best.matches)):] {
		result.Hits = append(result.Hits, Hit{Document: x.documents[m.slot]})
	}
	return result, complete
}

// score adds every term's part to the tallies. It leaves terms sorted with the rarest first.
func (c *contents) score(terms []queryTerm, scores []tally) {
	c.lookUp(terms)
	total := float32(len(c.slots))
	const base = k1 * (1 - b)
	perTitleToken, perBodyToken := k1*b*total/float32(max(1, c.titleLength)), k1*b*total/float32(max(1, c.bodyLength))
	for _, q := range terms {
		if q.list == nil {
			continue
		}
		having := float32(q.list.documents)
		weight, counts := float32(math.Log(float64(1+(total-having+0.5)/(having+0.5)))), uint16(1)
		if !q.literal {
			weight *= helperWeight
		}
		if !q.essential && !q.standIn {
			counts = 0
		}
		for slot, f := range q.list.all() {
			t := &scores[slot]
			if counts == 0 && t.matched == 0 {
				continue
			}
			lengths, inBody := &c.facts[slot], float32(f.body())
			part := inBody / (inBody + base + perBodyToken*lengths.bodyLength)
			if inTitle := float32(f.title()); inTitle > 0 {
				part += titleWeight * inTitle / (inTitle + base + perTitleToken*lengths.titleLength)
				t.titled += counts
			}
			t.score += weight * part
			t.matched += counts
		}
	}
}

// lookUp finds the terms' postings, and sorts them: essential first, and of those the rarest.
func (c *contents) lookUp(terms []queryTerm) {
	for i := range terms {
		terms[i].list = c.postingsOf(terms[i].term)
	}
	order := func(q queryTerm) (rank uint64) {
		if q.list != nil {
			rank = uint64(q.list.documents)
		}
		if !q.essential && !q.standIn {
			rank += 1 << 32
		}
		return rank
	}
	slices.SortStableFunc(terms, func(a, b queryTerm) int { return cmp.Compare(order(a), order(b)) })
}
