package cache

import "sync/atomic"

// A Source says where an answer came from.
type Source uint8

// The sources of an answer.
const (
	Memory Source = iota // this process's memory
	Redis                // the shared tier
	Loaded               // a load, which other readers may have shared
	Stale                // an entry that could not be confirmed or replaced
)

// Counters count what caches do. The zero value is ready to use.
type Counters struct {
	MemoryHits  atomic.Int64 // reads answered from memory
	RedisHits   atomic.Int64 // entries fetched from Redis
	Loads       atomic.Int64 // calls of Load
	LoadErrors  atomic.Int64 // calls of Load that failed
	Refreshes   atomic.Int64 // entries renewed ahead of their expiry
	LockWaits   atomic.Int64 // waits for another process's load
	RedisErrors atomic.Int64 // times that the Redis tier failed and was passed over
	StaleServed atomic.Int64 // reads answered as Stale
}
