package index

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var quoted = regexp.MustCompile(`["“]([^"“”]+)["”]`)

// quotations returns the phrases that a query has in quotes.
func quotations(text string) (phrases []Phrase) {
	if !strings.ContainsAny(text, `"“`) {
		return nil
	}
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		if p := NewPhrase(match[1]); p.Key != "" {
			phrases = append(phrases, p)
		}
	}
	return phrases
}

// quotes reports whether a document has the words of every phrase side by side. Spacing, case and
// punctuation do not matter, and a Korean phrase may go on, as into a particle.
func (d *Document) quotes(phrases []Phrase) bool {
	text := d.text()
	return !slices.ContainsFunc(phrases, func(p Phrase) bool {
		last := []rune(p.Key)
		mayEnd := func(rest string) bool { return rest == "" || scriptOf(last[len(last)-1]) == syllabic }
		has := func(text string) bool {
			return indexWord(text, p.Spelling) >= 0 || hasRun(wordsOf(text), p.Key, mayEnd)
		}
		return !has(d.Title) && !has(text)
	})
}

// dropUnquoted clears the tallies of the live documents that lack one of the phrases.
func (c *contents) dropUnquoted(scores []tally, phrases []Phrase, now time.Time) {
	spellings := make([]string, len(phrases))
	for i, p := range phrases {
		spellings[i] = p.Spelling
	}
	holders := c.holders(strings.Join(spellings, " , "), now)
	for slot := range scores {
		held := len(holders) > 0 && holders[0].slot == uint32(slot)
		if held {
			holders = holders[1:]
		}
		if scores[slot].matched > 0 && c.facts[slot].liveAt(now.UnixMicro()) && (!held || !c.documents[slot].quotes(phrases)) {
			scores[slot] = tally{}
		}
	}
}
