package index

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A queryTerm is one thing that a query asks for.
type queryTerm struct {
	term term
	// literal terms were typed as they stand, and are highlighted. The rest, such as the pair of
	// syllables across a space, only help to rank.
	literal bool
	// essential terms count toward the minimum match. They are the literal ones, less what may be a particle.
	essential bool
	// A stand-in counts toward the minimum match without raising it: 펜 for the 펜을 that was typed.
	standIn bool
	typed   string
	list    *postings
}

// version matches the v of v2.1, which a document may not have. One that has it is indexed without it too.
var version = regexp.MustCompile(`\b[vV](\d+\.\d)`)

// parse returns the distinct terms of a query.
func parse(text string) []queryTerm {
	if text = compose(text); strings.ContainsAny(text, "vV") {
		text = version.ReplaceAllString(text, "$1")
	}
	var terms, stops []queryTerm
	for t := range tokens(text) {
		q := queryTerm{term: t.term, literal: t.role == whole, essential: t.role == whole, typed: text[t.start:t.end]}
		switch t.word.script {
		case syllabic:
			q.essential = q.essential && t.last < max(2, withoutParticle(t.word))
			q.standIn = t.role == shortNoun && len(t.word.letters) > 1
			q.literal = q.literal || q.standIn
		case alphabetic:
			// In capitals, IT and WHO are names.
			if t.role == whole && stopWords[t.word.String()] && (len(q.typed) == 1 || q.typed != strings.ToUpper(q.typed)) {
				stops = merge(stops, q)
				continue
			}
		}
		terms = merge(terms, q)
	}
	if len(terms) == 0 {
		return stops
	}
	return terms
}

func merge(terms []queryTerm, q queryTerm) []queryTerm {
	at := slices.IndexFunc(terms, func(other queryTerm) bool { return other.term == q.term })
	if at < 0 {
		return append(terms, q)
	}
	terms[at].literal, terms[at].essential = terms[at].literal || q.literal, terms[at].essential || q.essential
	return terms
}

// minimumMatch is how many of a query's essential terms a document must have: half of a few, and
// then less and less, since a long query is a description rather than a name. A single word is a
// name, and needs most of its pairs. Initial consonants say so little that all must be there.
func minimumMatch(text string, terms []queryTerm) (needed, of uint16) {
	var essential, initials uint16
	for _, q := range terms {
		if q.essential {
			if essential++; q.term.isInitials() {
				initials++
			}
		}
	}
	needed = min(essential/2+essential%2, 2+essential/8)
	if !strings.ContainsFunc(strings.TrimSpace(text), unicode.IsSpace) {
		needed = essential - essential/3
	}
	return max(1, needed, initials), essential
}
