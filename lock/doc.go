// Package lock provides Redis locks that stop several processes from doing the same work.
//
//	locker := lock.New(client, lock.Options{})
//	err := locker.Do(ctx, "nightly-report", func(ctx context.Context, held *lock.Lock) error {
//		return writeReport(ctx) // ctx ends if the lock is lost
//	})
//
// A [Locker] uses one Redis, be it standalone, Sentinel or Cluster. Waiters queue in order of arrival,
// and a release hands the lock straight to the first that is alive. A lock is extended while it is
// held, can be entered again by its [Owner], and carries a fencing token. A [Redlock] asks a majority
// of independent servers instead.
//
// # What a Redis lock cannot promise
//
// A lock saves work; alone, it cannot protect data. There can be two holders at once:
//
//   - A process can pause for longer than its lease, after it has checked its context and before its
//     write arrives.
//   - Redis can forget a lock in a failover, a restart, an eviction or a flush. The next holder gets it
//     at once, and the old one learns of that only when it next extends or unlocks.
//   - Leases end by Redis's clock, so a clock that jumps forward ends them early.
//
// What must never happen twice needs the store's help: a transaction, a constraint, or a check of
// [Lock.Token].
package lock
