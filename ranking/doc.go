// Package ranking keeps rankings in Redis sorted sets that repair themselves from a database.
//
// [Trending] ranks terms by the distinct people who used them in a sliding window. A [Leaderboard]
// ranks members by score, and of equal scores the one reached first. Both read your database through
// a small interface, and it stays the truth: without Redis they ask it directly.
//
// Both stand on a [Projection], which is set from committed scores and never incremented, so
// repeating an update is harmless. It carries the version of the data it shows, and an update applies
// only on top of exactly the version it was read against. A set that was emptied, evicted or rolled
// back is caught up, or rebuilt aside and swapped in, so a reader never sees half of a ranking. A
// program without Redis can give a leaderboard a [Local] instead.
package ranking
