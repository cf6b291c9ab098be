// Locks compares ways for several processes to take units from one stock row, and prints the results
// as Markdown. It fails if a method that should be safe loses an update, or one that should not be
// loses none.
//
// It starts a PostgreSQL and a Redis of its own, on loopback. docs/locks.md explains the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"example.com/marquee/internal/rig"
)

type bench struct {
	servers
	processes int
	rounds    int
	duration  time.Duration
	only      *regexp.Regexp

	storeCore, clientCore rig.Launcher
}

// servers are the URLs that every process connects to.
type servers struct {
	Postgres string
	// Redis has three independent servers. Only Redlock uses more than the first.
	Redis []string
}

func main() {
	log.SetFlags(0)
	b := bench{only: regexp.MustCompile("")}
	flag.IntVar(&b.processes, "processes", 4, "how many processes share the clients: 1, 2 or 4")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each method, of which the median counts")
	flag.DurationVar(&b.duration, "duration", time.Second, "the length of a run")
	flag.Func("only", "a `pattern` for the rows to run, which are named as \"low: No lock\", \"high: ...\" or \"alone: ...\"", func(pattern string) (err error) {
		b.only, err = regexp.Compile(pattern)
		return err
	})
	pin := flag.Bool("pin", true, "give the stores one processor and the clients another, which needs Linux")
	isWorker := flag.Bool("worker", false, "be one of the processes; the command does this itself")
	flag.Parse()
	if *pin {
		b.storeCore, b.clientCore = rig.Launcher{"taskset", "-c", "0"}, rig.Launcher{"taskset", "-c", "1"}
	}
	run := b.run
	if *isWorker {
		run = work
	}
	if err := run(); err != nil {
		log.Fatal("locks: ", err)
	}
}

func (b *bench) run() error {
	if b.processes < 1 || 4%b.processes != 0 || b.rounds < 1 || b.duration <= 0 {
		return errors.New("-processes must be 1, 2 or 4, and -rounds and -duration above zero")
	}
	// An interrupt reaches the whole process group, so the run fails by itself and then cleans up.
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "marquee-locks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	data := filepath.Join(dir, "postgres")
	if err := errors.Join(os.Chmod(dir, 0o755), os.Mkdir(data, 0o700)); err != nil { // PostgreSQL runs as a user of its own
		return err
	}
	postgres, url, err := b.storeCore.Postgres(data)
	if err != nil {
		return err
	}
	defer func() { _ = postgres.End(os.Interrupt) }()
	b.Postgres = url
	for range 3 {
		redis, url, err := b.storeCore.Redis(dir)
		if err != nil {
			return err
		}
		defer func() { _ = redis.End(os.Interrupt) }()
		b.Redis = append(b.Redis, url)
	}

	fmt.Printf("%d client processes, %s, median of %d runs of %v.\n", b.processes, runtime.Version(), b.rounds, b.duration)
	return errors.Join(
		b.stockTable("Low contention: 4 clients, each resting up to 20 ms between turns", load{Name: "low", Clients: 4, Rest: 20 * time.Millisecond}),
		b.stockTable("High contention: 64 clients that never rest", load{Name: "high", Clients: 64}),
		b.emptySectionTable(),
	)
}
