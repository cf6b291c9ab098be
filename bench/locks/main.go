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
	flag.IntVar(&b.processes, "processes", 4, "how many processes share the clients: 2 or 4")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each method, of which the median counts")
	flag.DurationVar(&b.duration, "duration", time.Second, "the length of a run")
	flag.Func("only", "a `pattern` for the names of the rows to run", func(pattern string) (err error) {
		b.only, err = regexp.Compile(pattern)
		return err
	})
	isWorker := flag.Bool("worker", false, "be one of the processes; the command does this itself")
	flag.Parse()
	run := b.run
	if *isWorker {
		run = work
	}
	if err := run(); err != nil {
		log.Fatal("locks: ", err)
	}
}

func (b *bench) run() error {
	if b.processes != 2 && b.processes != 4 || b.rounds < 1 || b.duration <= 0 {
		return errors.New("-processes must be 2 or 4, and -rounds and -duration above zero")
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
	postgres, url, err := rig.Launcher{}.Postgres(data)
	if err != nil {
		return err
	}
	defer func() { _ = postgres.End(os.Interrupt) }()
	b.Postgres = url
	for range 3 {
		redis, url, err := rig.Launcher{}.Redis(dir)
		if err != nil {
			return err
		}
		defer func() { _ = redis.End(os.Interrupt) }()
		b.Redis = append(b.Redis, url)
	}

	fmt.Printf("%d processes on %d processors, %s, median of %d runs of %v.\n", b.processes, runtime.NumCPU(), runtime.Version(), b.rounds, b.duration)
	return errors.Join(b.stockTables(), b.emptySectionTable())
}
