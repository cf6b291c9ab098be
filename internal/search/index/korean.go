package index

import "strings"

// NFKC turns a consonant typed on its own into one of these, which are in the order of the syllables.
const firstConsonant, lastConsonant = 'ᄀ', 'ᄒ'

// syllablesPerConsonant is 21 vowels times 28 endings.
const syllablesPerConsonant = 21 * 28

func initialOf(syllable rune) rune {
	return firstConsonant + (syllable-firstSyllable)/syllablesPerConsonant
}

// particles (조사) attach to the end of a noun without changing what it names.
var particles = setOf(`은 는 이 가 을 를 의 에 도 만 과 와 로 으로 에서 에게 께 께서 한테 부터 까지 보다 처럼 마다 이나 나
	이랑 랑 하고 에는 에도 에서는 에서도 에게는 으로는 로는 으로도 으로서 로서 으로써 로써 과의 와의 에서의 이란 란 이라 이다 입니다`)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for item := range strings.FieldsSeq(list) {
		set[item] = true
	}
	return set
}

// withoutParticle returns how many syllables of a word come before a particle. It leaves at least
// two, since too many short nouns end like one (사과, 결과, 평가).
func withoutParticle(w *word) int {
	for length := max(2, len(w.letters)-3); length < len(w.letters); length++ {
		if ending := (word{letters: w.letters[length:]}); particles[ending.String()] {
			return length
		}
	}
	return len(w.letters)
}
