package lock_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"example.com/marquee/internal/testenv"
	"example.com/marquee/lock"
)

func TestOnlyOneOfManyTakesALock(t *testing.T) {
	connect, key := testenv.Redis(t), testenv.Prefix()
	lockers := []*lock.Locker{lock.New(connect(), key), lock.New(connect(), key)}
	var taken atomic.Int64
	testenv.Together(50, func(i int) {
		if _, err := lockers[i%2].TryLock(t.Context(), key, time.Minute); err == nil {
			taken.Add(1)
		} else if !errors.Is(err, lock.ErrHeld) {
			t.Error(err)
		}
	})
	testenv.Equal(t, "holders", taken.Load(), 1)
}

func TestAHolderThatOverstaysIsToldAndLeavesTheNextAlone(t *testing.T) {
	key := testenv.Prefix()
	locker := lock.New(testenv.Redis(t)(), key)
	first, err := locker.TryLock(t.Context(), key, 20*time.Millisecond)
	testenv.Check(t, err)
	testenv.Check(t, locker.Wait(t.Context(), key))
	second, err := locker.TryLock(t.Context(), key, time.Minute)
	testenv.Check(t, err)

	testenv.Equal(t, "the first release", first.Unlock(t.Context()), lock.ErrLost)
	_, err = locker.TryLock(t.Context(), key, time.Minute)
	testenv.Equal(t, "a third attempt", err, lock.ErrHeld)
	testenv.Check(t, second.Unlock(t.Context()))
}

func TestAReleaseWakesAWaiterThatCannotLookAgain(t *testing.T) {
	connect, key := testenv.Redis(t), testenv.Prefix()
	plain := connect()
	held, err := lock.New(plain, key).TryLock(t.Context(), key, time.Minute)
	testenv.Check(t, err)

	// The release comes just after the waiter's look, and is heard before the waiter starts to wait.
	var looks atomic.Int64
	waiter := lock.New(connect(testenv.Intercept(func(cmd redis.Cmder, send func() error) error {
		err := send()
		if name := cmd.Name(); err != nil || name != "eval" && name != "evalsha" {
			return err
		}
		if looks.Add(1) > 1 {
			return errors.New("the waiter had to look again")
		}
		return held.Unlock(t.Context())
	})), key)
	testenv.Background(t, waiter.Run)
	testenv.Eventually(t, "the waiter listens", func() bool { return plain.PubSubNumSub(t.Context(), key).Val()[key] == 1 })
	testenv.Check(t, waiter.Wait(t.Context(), key))
}

func TestWaitEndsWithItsContext(t *testing.T) {
	key := testenv.Prefix()
	locker := lock.New(testenv.Redis(t)(), key)
	_, err := locker.TryLock(t.Context(), key, time.Minute)
	testenv.Check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	if err := locker.Wait(ctx, key); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
