package events

import (
	"net/netip"

	"github.com/cespare/xxhash/v2"
)

// A Visitor is whoever made a request.
type Visitor struct {
	Address netip.Addr
	Agent   string
}

// Person returns what makes visitors one person: the address, or its /56 for IPv6, where one
// household has that many to choose from.
func (v Visitor) Person() string {
	bytes := v.Address.As16()
	if v.Address.Is6() {
		return string(bytes[:7])
	}
	return string(bytes[:])
}

// Fingerprint hashes a viewer, which is an address and a user agent, together with a seed.
func (v Visitor) Fingerprint(seed uint64) uint64 {
	var hash xxhash.Digest
	hash.ResetWithSeed(seed)
	address := v.Address.As16()
	_, _ = hash.Write(address[:])
	_, _ = hash.WriteString(v.Agent)
	return hash.Sum64()
}
