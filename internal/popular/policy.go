package popular

import (
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"example.com/marquee/internal/search/index"
)

// crowd is how many people make a term public that is not a phrase of a title.
const crowd = 5

// A Reason is why a term is not public.
type Reason string

// The reasons.
const (
	personalData Reason = "personal_data"
	blocked      Reason = "blocked"
	notInANotice Reason = "not_in_a_notice"
	tooFewPeople Reason = "too_few_people"
)

var (
	// personal matches an e-mail address, and seven or more digits however they are grouped, which
	// covers phone, card, account and resident numbers.
	personal = regexp.MustCompile(`\S\s*@\s*\S|(\pN[^\pL\pN]*){7}`)
	address  = regexp.MustCompile(`\S+\s*@.*`)
	digit    = regexp.MustCompile(`\pN`)
)

// maskedMark starts the key of a term that held personal data. No other key has it.
const maskedMark = "*"

// mask returns text without its personal data, if it has any.
func mask(text string) (string, bool) {
	text = norm.NFKC.String(strings.Join(strings.Fields(text), " "))
	// Search takes some letters for separators, such as the ㆍ and ㅡ of a Korean keypad.
	if !personal.MatchString(text) && !personal.MatchString(index.NewPhrase(text).Spelling) {
		return "", false
	}
	return digit.ReplaceAllString(address.ReplaceAllString(text, "***@***"), "*"), true
}

// policy decides what is public at one moment.
type policy struct {
	index  *index.Index
	blocks blockList
	now    time.Time
}

// withholds returns why a spelling of a term may not be shown, or "" if it may.
func (p policy) withholds(key, spelling string, searchers int64) Reason {
	phrase := index.NewPhrase(spelling)
	switch {
	case strings.HasPrefix(key, maskedMark):
		return personalData
	case p.blocks.blocks(phrase):
		return blocked
	case !p.index.InOneDocument(phrase, p.now):
		return notInANotice
	case searchers < crowd && !p.index.InTitle(phrase, p.now):
		return tooFewPeople
	}
	return ""
}

// publicSpelling returns the first of a term's spellings that may be shown, or else why the first may not.
func (p policy) publicSpelling(key string, spellings []string, searchers int64) (spelling string, first Reason) {
	// Last comes the term without spaces, for when notices write as one word what people type as two.
	for i, spelling := range append(spellings, key) {
		reason := p.withholds(key, spelling, searchers)
		if i == 0 {
			first = reason
		}
		switch reason {
		case "":
			return spelling, ""
		case blocked:
			return "", blocked
		}
	}
	return "", first
}
