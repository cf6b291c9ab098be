package index

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	snippetLength = 120 // characters
	snippetLead   = 25  // characters before the match
	// searchedForForms bounds the text that is analysed to find another form of a word.
	searchedForForms = 64 << 10
)

type span struct{ start, end int }

func isLiteral(terms []queryTerm, t term) bool {
	for i := range terms {
		if terms[i].term == t && terms[i].literal {
			return true
		}
	}
	return false
}

func matchesIn(text string, terms []queryTerm) []span {
	var spans []span
	for t := range tokens(text) {
		// A pair across a space counts when it was typed as a word: 서버점검 marks all of 서버 점검.
		if isLiteral(terms, t.term) {
			spans = append(spans, span{t.start, t.end})
		}
	}
	return spans
}

func highlightTitle(title string, terms []queryTerm) string {
	title = compose(title)
	spans := matchesIn(title, terms)
	if len(spans) == 0 {
		for t := range initials(title) {
			if isLiteral(terms, t.term) {
				spans = append(spans, span{t.start, t.end})
			}
		}
	}
	return marked(title, spans)
}

// snippet returns the stretch of text around its best match, or its opening if it has none.
func snippet(text, query string, terms []queryTerm) string {
	at := bestMatch(text, query, terms)
	start := back(text, at, snippetLead)
	if space := strings.IndexByte(text[start:at], ' '); start > 0 && space >= 0 {
		start += space + 1
	}
	end := forward(text, start, snippetLength)
	if space := strings.LastIndexByte(text[:end], ' '); end < len(text) && space > max(at, end-2*snippetLead) {
		end = space
	}
	out := marked(text[start:end], matchesIn(text[start:end], terms))
	if start > 0 {
		out = "…" + out
	}
	if end < len(text) {
		out += "…"
	}
	return out
}

// bestMatch finds the whole query as typed, or else its rarest term. Looking for bytes is many
// times faster than analysing, which is left for when only another form of a word is there.
func bestMatch(text, query string, terms []queryTerm) int {
	if at := indexWord(text, query); at >= 0 {
		return at
	}
	alphabetic := false
	for _, q := range terms {
		if q.literal && q.list != nil {
			if at := indexWord(text, q.typed); at >= 0 {
				return at
			}
			alphabetic = alphabetic || q.term.isStem()
		}
	}
	if alphabetic {
		for t := range tokens(text[:min(len(text), searchedForForms)]) {
			if isLiteral(terms, t.term) {
				return t.start
			}
		}
	}
	return 0
}

// indexWord is [strings.Index], except that it does not find "art" in "party" or "article".
func indexWord(text, word string) int {
	inWord := func(s string, at int) bool {
		return 0 <= at && at < len(s) && s[at] < utf8.RuneSelf && scriptOf(rune(s[at])|0x20) == alphabetic
	}
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		joinedBefore := inWord(word, 0) && inWord(text, at-1)
		joinedAfter := inWord(word, len(word)-1) && inWord(text, at+len(word))
		if !joinedBefore && !joinedAfter {
			return at
		}
		from = at + len(word)
	}
	return -1
}

func back(text string, at, characters int) int {
	for ; characters > 0 && at > 0; characters-- {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return at
}

func forward(text string, at, characters int) int {
	for ; characters > 0 && at < len(text); characters-- {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

// marked escapes text, and wraps the spans, which may overlap, in <mark>.
func marked(text string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(text) + 32)
	done := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].start <= s.end; i++ {
			s.end = max(s.end, spans[i].end)
		}
		out.WriteString(html.EscapeString(text[done:s.start]))
		out.WriteString("<mark>")
		out.WriteString(html.EscapeString(text[s.start:s.end]))
		out.WriteString("</mark>")
		done = s.end
	}
	out.WriteString(html.EscapeString(text[done:]))
	return out.String()
}
