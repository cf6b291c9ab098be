package lock

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

// Pub/sub loses messages without a word, so a waiter also looks for itself this often.
const recheckEvery = 500 * time.Millisecond

// Run hears releases and wakes this process's waiters, until ctx ends.
func (l *Locker) Run(ctx context.Context) error {
	subscription := l.redis.Subscribe(ctx, l.channel)
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for message := range subscription.Channel() {
		l.wake(message.Payload)
	}
	return nil
}

// KEYS: the lock. Returns the milliseconds it has left, or a negative number if it is free.
// The mark tells the holder that its release is worth announcing.
var await = redis.NewScript(`
local left = redis.call('PTTL', KEYS[1])
if left >= 0 then redis.call('HSET', KEYS[1], 'awaited', 1) end
return left`)

// Wait returns once the lock has been released or has expired, without taking it. It suits callers
// who want the holder's result rather than a turn of their own.
func (l *Locker) Wait(ctx context.Context, key string) error {
	// Listening before looking means that a release between the two is not missed.
	woken := l.listen(key)
	defer l.forget(key, woken)
	for {
		left, err := await.Run(ctx, l.redis, []string{key}).Int64()
		if err != nil {
			return fmt.Errorf("lock: wait: %w", err)
		}
		if left < 0 {
			return nil
		}
		select {
		case <-woken:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Duration(left+1)*time.Millisecond, recheckEvery)):
		}
	}
}

func (l *Locker) listen(key string) chan struct{} {
	woken := make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiters[key] == nil {
		l.waiters[key] = map[chan struct{}]struct{}{}
	}
	l.waiters[key][woken] = struct{}{}
	return woken
}

func (l *Locker) forget(key string, woken chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.waiters[key], woken)
	if len(l.waiters[key]) == 0 {
		delete(l.waiters, key)
	}
}

func (l *Locker) wake(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for woken := range l.waiters[key] {
		close(woken)
	}
	delete(l.waiters, key)
}
