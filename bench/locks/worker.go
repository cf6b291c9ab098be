package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A job is one process's part in a run.
type job struct {
	Servers  servers
	Method   string
	Load     load
	Duration time.Duration
}

// A tally is what some clients did.
type tally struct {
	// Turns and Commands include the warm-up. Timely counts the turns that ended during the run.
	Turns, Commands, Timely int64
	// Waits also has the turns that ended after the run, since those are the starved ones.
	Waits []time.Duration
}

func (r *tally) add(other tally) {
	r.Turns, r.Commands, r.Timely = r.Turns+other.Turns, r.Commands+other.Commands, r.Timely+other.Timely
	r.Waits = append(r.Waits, other.Waits...)
}

// work reads a job, says that it is ready, reads the starting time, and writes a tally.
func work() error {
	var j job
	ctx, input := context.Background(), json.NewDecoder(os.Stdin)
	if err := input.Decode(&j); err != nil {
		return err
	}
	s, err := connect(ctx, j.Servers, j.Load.Clients)
	if err != nil {
		return err
	}
	defer s.close()
	methods := slices.Concat(stockMethods, emptyMethods)
	m := methods[slices.IndexFunc(methods, func(m method) bool { return m.name == j.Method })]
	return m.run(ctx, s, func(take turn) error {
		fmt.Println("ready")
		var start time.Time
		if err := input.Decode(&start); err != nil {
			return err
		}
		s.commands.Store(0)
		tallies := make([]tally, j.Load.Clients)
		clients, ctx := errgroup.WithContext(ctx)
		for i := range tallies {
			clients.Go(func() error { return j.client(ctx, take, start, &tallies[i]) })
		}
		if err := clients.Wait(); err != nil {
			return err
		}
		all := tally{Commands: s.commands.Load()}
		for _, r := range tallies {
			all.add(r)
		}
		return json.NewEncoder(os.Stdout).Encode(all)
	})
}

func (j job) client(ctx context.Context, take turn, start time.Time, r *tally) error {
	for end := start.Add(j.Duration); time.Now().Before(end); {
		asked := time.Now()
		if err := take(ctx); err != nil {
			return err
		}
		r.Turns++
		if now := time.Now(); now.After(start) {
			r.Waits = append(r.Waits, now.Sub(asked))
			if now.Before(end) {
				r.Timely++
			}
		}
		if j.Load.Rest > 0 {
			time.Sleep(rand.N(j.Load.Rest))
		}
	}
	return nil
}
