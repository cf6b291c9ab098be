package lock

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

var (
	// ErrHeld means that somebody else holds the lock.
	ErrHeld = errors.New("lock: held by another owner")
	// ErrLost means that a holding ended before it was unlocked. Somebody else may hold the lock now.
	ErrLost = errors.New("lock: no longer held")
)

// Options configure a [Locker] or a [Redlock]. The zero value is ready to use.
type Options struct {
	// Prefix starts every Redis key and channel, and so keeps locks apart from other data. Processes
	// that share locks need the same one. The default is "lock:".
	Prefix string
	// TTL is how long a lock outlives a holder that has died. A live holder extends it after each third
	// of this time. The default is 10 seconds.
	TTL time.Duration
}

func (o Options) withDefaults() Options {
	return Options{Prefix: cmp.Or(o.Prefix, "lock:"), TTL: cmp.Or(o.TTL, 10*time.Second)}
}

// An Option changes one attempt to take a lock.
type Option func(*terms)

type terms struct {
	owner string
	ttl   time.Duration
	fixed bool
}

// Owner names who takes the lock. An owner that holds it may take it again, from any goroutine or
// process, and it is free once each of those holdings has ended. Callers that must exclude each other
// therefore need different names. Without a name, every attempt is an owner of its own.
func Owner(name string) Option {
	return func(t *terms) { t.owner = name }
}

// For takes the lock for a fixed time, without extension. It suits work that others should take over
// if it hangs.
func For(ttl time.Duration) Option {
	return func(t *terms) { t.ttl, t.fixed = ttl, true }
}

func (t terms) check(name string) error {
	if name == "" {
		return errors.New("lock: the name is empty")
	}
	if t.ttl < time.Millisecond || t.ttl > 365*24*time.Hour {
		return fmt.Errorf("lock: time to live %v is not between a millisecond and a year", t.ttl)
	}
	return nil
}
