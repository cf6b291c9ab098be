package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"syscall"
	"time"
)

// frozenRedis measures reads in runs that each begin with an empty cache and the freezing of Redis.
func (b *bench) frozenRedis() error {
	if b.embedded || !b.only.MatchString("Frozen Redis") {
		return nil
	}
	log.Print("measuring: Frozen Redis")
	random := rand.New(rand.NewPCG(2, 2))
	zipf, paths := rand.NewZipf(random, 1.01, 1, uint64(b.count-1)), make([]string, 100_000)
	for i := range paths {
		paths[i] = noticePath(int(zipf.Uint64()) + 1)
	}
	l := gets(paths...)
	l.before = func(*load) error {
		time.Sleep(2 * time.Second) // for the breaker to close, so that the run pays for opening it
		_, err := b.call(http.MethodPost, api+"/admin/cache/invalidate", b.token, `{"scope":"notices"}`, nil)
		b.awaitIdle() // that has started a sweep of the index, which is not being measured
		return errors.Join(err, b.redis.Signal(syscall.SIGSTOP))
	}
	l.after = func(int) error { return b.redis.Signal(syscall.SIGCONT) }
	defer l.after(0) //nolint:errcheck // It is for a run that failed, whose error says more.
	medians, _, err := b.alternate(trial{b.marquee, l})
	if err == nil {
		printHeading("Frozen Redis", "Work | "+sampleHeading+" | Target", 1)
		fmt.Printf("| Notices by a Zipf law, from cold | %v | no errors, p99 150 ms |\n", medians[0])
	}
	return err
}

func (b *bench) awaitIdle() {
	for busy := true; busy; {
		before := usageOf(b.marquee.process.Pid).cpu
		time.Sleep(200 * time.Millisecond)
		busy = usageOf(b.marquee.process.Pid).cpu-before > 40*time.Millisecond
	}
}
