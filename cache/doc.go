// Package cache is cache-aside in two tiers, memory and Redis, that neither stampedes nor needs
// its entries deleted.
//
// Every read names the [Version] of the data it depends on. To invalidate, raise the version after
// the change has committed. An entry from an older version is never returned, and a reader never
// joins a load that began under one, so a slow load cannot bring old data back.
//
// Any number of readers of one cold entry cause one load: singleflight joins the readers of a
// process, and a Redis lock joins the processes. If Redis fails, or the load outlasts
// [Shared.Wait], each process loads once.
//
// Lifetimes have jitter, entries in use are refreshed before they expire, "not found" is kept
// briefly, and errors are never kept. When a load fails, an expired entry of the right version can
// stand in, marked [Stale].
package cache
