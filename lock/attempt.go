package lock

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// grace is how long a caller who gives up waits for its attempt to be withdrawn. With a healthy Redis
// nothing of the attempt is then left, even if the process exits next.
const grace = 100 * time.Millisecond

var errLate = errors.New("lock: Redis answered after the time to live had passed")

// promptly returns the result of call, or ctx's error soon after ctx ends, even if the Redis client
// ignores contexts. A success that the caller does not get is passed to undo.
func promptly[T any](ctx context.Context, call func() (T, error), undo func(T)) (T, error) {
	if ctx.Done() == nil {
		return call()
	}
	type result struct {
		value T
		err   error
	}
	results, finished := make(chan result), make(chan struct{})
	go func() {
		defer close(finished)
		value, err := call()
		select {
		case results <- result{value, err}:
		case <-ctx.Done():
			if err == nil {
				undo(value)
			}
		}
	}()
	select {
	case r := <-results:
		return r.value, r.err
	case <-ctx.Done():
		gracefully(func() { <-finished })
		var none T
		return none, ctx.Err()
	}
}

// gracefully runs tidy, and leaves it to finish alone if it takes longer than grace.
func gracefully(tidy func()) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		tidy()
	}()
	select {
	case <-finished:
	case <-time.After(grace):
	}
}

func failed(step string, err error) error {
	return fmt.Errorf("lock: %s: %w", step, err)
}
