package lock_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"example.com/marquee/lock"
)

// openRedis stands in for your own client.
func openRedis() (client *redis.Client, closeAll func()) {
	server, err := miniredis.Run()
	must(err)
	client = redis.NewClient(&redis.Options{Addr: server.Addr()})
	return client, func() {
		must(client.Close())
		server.Close()
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	client, closeAll := openRedis()
	defer closeAll()
	locker := lock.New(client, lock.Options{})

	err := locker.Do(context.Background(), "nightly-report", func(ctx context.Context, _ *lock.Lock) error {
		fmt.Println("writing the report") // for as long as it takes; ctx ends if the lock is lost
		return ctx.Err()
	})
	fmt.Println("error:", err)
	// Output:
	// writing the report
	// error: <nil>
}

func ExampleLocker_TryLock() {
	client, closeAll := openRedis()
	defer closeAll()
	locker := lock.New(client, lock.Options{})

	held, err := locker.TryLock(context.Background(), "clean-up")
	must(err)
	defer func() { must(held.Unlock()) }()

	if _, err := locker.TryLock(context.Background(), "clean-up"); errors.Is(err, lock.ErrHeld) {
		fmt.Println("somebody else is cleaning up")
	}
	// Output: somebody else is cleaning up
}

func ExampleLocker_Lock() {
	client, closeAll := openRedis()
	defer closeAll()
	locker := lock.New(client, lock.Options{})
	held, err := locker.Lock(context.Background(), "order:42")
	must(err)
	defer func() { must(held.Unlock()) }()

	// The deadline bounds the wait, and not the holding.
	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	_, err = locker.Lock(ctx, "order:42")
	fmt.Println(err)
	// Output: context deadline exceeded
}

func ExampleOwner() {
	client, closeAll := openRedis()
	defer closeAll()
	locker := lock.New(client, lock.Options{})

	must(locker.Do(context.Background(), "order:42", func(ctx context.Context, outer *lock.Lock) error {
		return locker.Do(ctx, "order:42", func(_ context.Context, inner *lock.Lock) error {
			fmt.Println("holdings:", inner.Count(), "same token:", inner.Token() == outer.Token())
			return nil
		}, lock.Owner(outer.Owner()))
	}))
	// Output: holdings: 2 same token: true
}

func ExampleLease_Context() {
	client, closeAll := openRedis()
	defer closeAll()
	held, err := lock.New(client, lock.Options{TTL: 3 * time.Second}).Lock(context.Background(), "leader")
	must(err)

	client.FlushAll(context.Background())
	<-held.Context().Done()
	fmt.Println(context.Cause(held.Context()))
	// Output: lock: no longer held
}

func ExampleLock_Token() {
	client, closeAll := openRedis()
	defer closeAll()
	locker, ctx := lock.New(client, lock.Options{}), context.Background()

	// In SQL: UPDATE reports SET body = $1, fence = $2 WHERE id = $3 AND fence <= $2
	var fence int64
	write := func(body string, token int64) {
		fmt.Println(body, "accepted:", token >= fence)
		fence = max(fence, token)
	}

	slow, err := locker.Lock(ctx, "report")
	must(err)
	client.FlushAll(ctx) // Redis forgets the lock, so it gets a second holder
	quick, err := locker.Lock(ctx, "report")
	must(err)

	write("new", quick.Token())
	write("old", slow.Token())
	fmt.Println(slow.Unlock())
	must(quick.Unlock())
	// Output:
	// new accepted: true
	// old accepted: false
	// lock: no longer held
}

func ExampleRedlock() {
	var clients []redis.UniversalClient
	for range 3 {
		client, closeAll := openRedis()
		defer closeAll()
		clients = append(clients, client)
	}
	redlock, err := lock.NewRedlock(clients, lock.Options{TTL: 30 * time.Second})
	must(err)

	must(redlock.Do(context.Background(), "billing", func(ctx context.Context) error {
		clients[0].FlushAll(ctx) // one server forgets
		_, err := redlock.TryLock(ctx, "billing")
		fmt.Println(err)
		return nil
	}))
	// Output: lock: held by another owner
}
