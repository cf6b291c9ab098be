// Package lock provides Redis locks that stop several processes from doing the same work.
//
// A lock has an owner token and a time to live. Only its owner can release it, and a release wakes
// the waiters over pub/sub, so nobody spins.
//
// A lock saves work; it cannot protect data. A holder can pause past its time to live, and a Redis
// failover or eviction can give one lock two holders. What must never happen twice needs a
// constraint in the database as well.
package lock
