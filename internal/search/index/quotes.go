package index

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

var quoted = regexp.MustCompile(`["“]([^"“”]+)["”]`)

// quotations returns the phrases that a query has in quotes.
func quotations(text string) (phrases []Phrase) {
	if !strings.ContainsAny(text, `"“`) {
		return nil
	}
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		if p := NewPhrase(match[1]); p.Key != "" && !slices.ContainsFunc(phrases, func(q Phrase) bool { return q.Key == p.Key }) {
			phrases = append(phrases, p)
		}
	}
	return phrases
}

// quotes reports whether a document has the words of every phrase side by side. Spacing, case and
// punctuation do not matter, and a Korean phrase may be part of a compound.
func (d *Document) quotes(phrases []Phrase) bool {
	text := d.text()
	return !slices.ContainsFunc(phrases, func(p Phrase) bool { return !p.isQuotedIn(compose(d.Title)) && !p.isQuotedIn(text) })
}

// isQuotedIn analyses text only where the phrase may start. A common phrase has thousands of candidates.
func (p Phrase) isQuotedIn(text string) bool {
	first, _ := utf8.DecodeRuneInString(p.Key)
	last, _ := utf8.DecodeLastRuneInString(p.Key)
	mayEnd := func(rest string) bool { return rest == "" || scriptOf(last) == syllabic }
	for at := 0; at < len(text); at++ {
		if isHangul(first) { // which nothing else folds to, so it can be looked for as bytes
			skipped := strings.IndexRune(text[at:], first)
			if at += skipped; skipped < 0 {
				return false
			}
		}
		if !utf8.RuneStart(text[at]) || !mayStartWith(text[at:], p.Key) {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		startsAWord := scriptOf(first) == syllabic || scriptOf(unicode.ToLower(before)) != scriptOf(first)
		if startsAWord && hasRun(wordsOf(text[at:min(len(text), at+4*len(p.Key)+64)]), p.Key, mayEnd) {
			return true
		}
	}
	return false
}

// mayStartWith is false if text certainly does not start with the letters of key.
func mayStartWith(text, key string) bool {
	for at, r := range text {
		wanted, size := utf8.DecodeRuneInString(key)
		switch r = unicode.ToLower(r); {
		case key == "":
			return true
		case r == wanted:
			key = key[size:]
		case scriptOf(r) != separator:
			return r >= utf8.RuneSelf && !isHangul(r) // it may fold to what is wanted
		case at == 0:
			return false
		}
	}
	return key == ""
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
