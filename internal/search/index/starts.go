package index

// starts is a Bloom filter of how a title's words begin. It lets a suggestion pass over nearly every
// title without reading it.
type starts [4]uint64

// startLength is how many keys of each word are noted.
const startLength = 5

// note adds each of the beginnings of some keys, whatever their spaces.
func (s *starts) note(keys string) {
	hash, length := uint32(0), 0
	for i := 0; i < len(keys) && length < startLength; i++ {
		if keys[i] != ' ' {
			hash, length = (hash+uint32(keys[i]))*0x9E3779B1, length+1
			s[hash>>30] |= 1 << (hash >> 24 & 63)
		}
	}
}

// startsOf notes every word of a [Typing].
func startsOf(typing string) (s starts) {
	for i := range len(typing) {
		if typing[i] == ' ' {
			s.note(typing[i:])
		}
	}
	return s
}

func (s *starts) mayHave(wanted *starts) bool {
	return wanted[0]&^s[0]|wanted[1]&^s[1]|wanted[2]&^s[2]|wanted[3]&^s[3] == 0
}
