package drop

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/marquee/models"
)

const (
	// maxGroup is the most claims in one transaction.
	maxGroup = 1000
	// maxWaiting is the most claims that a node lets wait, for all drops together.
	maxWaiting = 20_000
	// patience is how long a claim waits for its turn, and then how long its group may take.
	patience = 10 * time.Second
)

// An attempt is a claim on its way through the queue.
type attempt struct {
	ctx     context.Context // the caller's
	wanted  models.Claim
	audited bool
	byUser  bool
	joined  time.Time
	done    sync.WaitGroup

	claim models.Claim
	made  bool
	err   error
	// inDoubt is the claim that a transaction made before its commit went unanswered.
	inDoubt models.Claim
}

// A queue has a line for each drop that is being claimed. Whoever arrives while one group commits is
// in the next, so groups grow with the crowd, and a lone claim waits for nothing.
type queue struct {
	commit  func(ctx context.Context, drop int64, group []*attempt)
	serving sync.WaitGroup

	mu      sync.Mutex
	lines   map[int64][]*attempt
	waiting int
}

// wait returns once the attempt has its outcome.
func (q *queue) wait(drop int64, a *attempt) error {
	a.joined = time.Now()
	a.done.Add(1)
	q.mu.Lock()
	if q.waiting >= maxWaiting {
		q.mu.Unlock()
		return ErrBusy
	}
	line, served := q.lines[drop]
	q.lines[drop], q.waiting = append(line, a), q.waiting+1
	if !served {
		q.serving.Go(func() { q.serve(drop) })
	}
	q.mu.Unlock()
	a.done.Wait()
	return a.err
}

func (q *queue) serve(drop int64) {
	for group := q.next(drop); group != nil; group = q.next(drop) {
		oldest := time.Now().Add(-patience)
		awaited := slices.DeleteFunc(slices.Clone(group), func(a *attempt) bool {
			if a.ctx.Err() != nil || a.joined.Before(oldest) {
				a.err = ErrBusy
			}
			return a.err != nil
		})
		if len(awaited) > 0 {
			// The context is the group's own, so that one caller's leaving fails nobody else.
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			q.commit(ctx, drop, awaited)
			cancel()
		}
		for _, a := range group {
			a.done.Done()
		}
	}
}

// next takes a group from the front of a line, or removes the line if it is empty.
func (q *queue) next(drop int64) []*attempt {
	q.mu.Lock()
	defer q.mu.Unlock()
	line := q.lines[drop]
	if len(line) == 0 {
		delete(q.lines, drop)
		return nil
	}
	size := min(len(line), maxGroup)
	q.lines[drop], q.waiting = line[size:], q.waiting-size
	return line[:size]
}
