package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leastGrowth is a percentage. Most of a large heap is text and postings, which cost the collector
	// nothing to keep, so it need not double between collections as it does by default.
	leastGrowth = 25
	// leastRoom keeps a small heap from being collected many times a second under load.
	leastRoom = 32 << 20
)

// TuneCollector sets how far the heap may grow between collections, until ctx ends, unless GOGC is set.
func TuneCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(time.Second); ctx.Err() == nil; <-tick {
		metrics.Read(live)
		debug.SetGCPercent(max(leastGrowth, int(100*leastRoom/max(live[0].Value.Uint64(), leastRoom/2))))
	}
}
