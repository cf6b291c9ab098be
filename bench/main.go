// Bench measures Marquee beside its peers on this machine, and prints the results as Markdown.
//
// It builds and starts everything itself, on loopback. It needs Linux with two processors, and wrk,
// varnishd, redis-server and PostgreSQL installed. docs/performance.md explains the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"time"
)

type options struct {
	notices    string
	count      int
	members    int
	openSearch string
	embedded   bool
	apart      bool
	rounds     int
	duration   time.Duration
	only       *regexp.Regexp
}

func main() {
	log.SetFlags(0)
	o := options{only: regexp.MustCompile("")}
	flag.StringVar(&o.notices, "notices", "", "a JSON Lines `file` to import, in place of made-up notices")
	flag.IntVar(&o.count, "count", 30_000, "how many notices to make up")
	flag.IntVar(&o.members, "members", 1_000_000, "the size of the leaderboard")
	flag.StringVar(&o.openSearch, "opensearch", "", "the `path` of bin/opensearch, to compare search with")
	flag.BoolVar(&o.embedded, "embedded", false, "run Marquee in embedded mode")
	flag.BoolVar(&o.apart, "stores-apart", false, "put Redis and PostgreSQL on the load's processor instead of the server's")
	flag.IntVar(&o.rounds, "rounds", 3, "runs of each server, of which the median counts")
	flag.DurationVar(&o.duration, "duration", 2*time.Second, "the length of a run, in whole seconds")
	flag.Func("only", "a `pattern` for the names of the cases to run", func(pattern string) (err error) {
		o.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(o options) error {
	// An interrupt reaches the whole process group, so the run fails by itself and then cleans up.
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b := &bench{options: o}
	defer b.close()
	if err := b.setUp(); err != nil {
		return err
	}
	mode := "shared"
	if o.embedded {
		mode = "embedded"
	}
	fmt.Printf("%d notices, %s mode, %s, median of %d runs of %v over %d connections.\n", b.count, mode, runtime.Version(), o.rounds, o.duration, connections)
	for _, section := range []func() error{b.cachedReads, b.people, b.uncachedSearch, b.otherWork, b.leaderboard, b.claims, b.frozenRedis, b.footprint, b.streams} {
		if err := section(); err != nil {
			return err
		}
	}
	return nil
}
