package lock

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	// ErrHeld means that somebody else holds the lock.
	ErrHeld = errors.New("lock: held by another owner")
	// ErrLost means that the lock expired before it was released. Somebody else may hold it now.
	ErrLost = errors.New("lock: no longer held")
)

// A Locker takes locks on one Redis. It is safe for concurrent use.
type Locker struct {
	redis   redis.UniversalClient
	channel string

	mu      sync.Mutex
	waiters map[string]map[chan struct{}]struct{}
}

// New returns a Locker that announces releases on the given pub/sub channel. Every process that
// shares the locks must name the same channel, and call [Locker.Run] to hear it.
func New(client redis.UniversalClient, channel string) *Locker {
	return &Locker{redis: client, channel: channel, waiters: map[string]map[chan struct{}]struct{}{}}
}

// A Lock is one holding of a key.
type Lock struct {
	locker *Locker
	key    string
	owner  string
}

// KEYS: the lock. ARGV: owner, time to live in milliseconds.
// Finding our own token is a success, which makes a retry after a lost reply harmless.
var acquire = redis.NewScript(`
if redis.call('HSETNX', KEYS[1], 'owner', ARGV[1]) == 1 then
	redis.call('PEXPIRE', KEYS[1], ARGV[2])
	return 1
end
return redis.call('HGET', KEYS[1], 'owner') == ARGV[1] and 1 or 0`)

// TryLock takes the lock for ttl, or returns [ErrHeld] at once. The key is used as given.
func (l *Locker) TryLock(ctx context.Context, key string, ttl time.Duration) (*Lock, error) {
	if ttl < time.Millisecond {
		return nil, fmt.Errorf("lock: time to live %v is under a millisecond", ttl)
	}
	owner := rand.Text()
	taken, err := acquire.Run(ctx, l.redis, []string{key}, owner, ttl.Milliseconds()).Bool()
	if err != nil {
		return nil, fmt.Errorf("lock: acquire: %w", err)
	}
	if !taken {
		return nil, ErrHeld
	}
	return &Lock{locker: l, key: key, owner: owner}, nil
}

// KEYS: the lock. ARGV: owner, channel.
var release = redis.NewScript(`
local lock = redis.call('HMGET', KEYS[1], 'owner', 'awaited')
if lock[1] ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[1])
if lock[2] then redis.call('PUBLISH', ARGV[2], KEYS[1]) end
return 1`)

// Unlock releases the lock and wakes its waiters. If the lock has expired it returns [ErrLost], and
// leaves any new holder alone.
func (k *Lock) Unlock(ctx context.Context) error {
	released, err := release.Run(ctx, k.locker.redis, []string{k.key}, k.owner, k.locker.channel).Bool()
	if err != nil {
		return fmt.Errorf("lock: release: %w", err)
	}
	if !released {
		return ErrLost
	}
	return nil
}
