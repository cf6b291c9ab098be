// Package models owns the tables, their migrations and every SQL query, for PostgreSQL and SQLite.
//
// Reads are methods of [DB] and writes are methods of [Tx]. Callers validate text first, because
// the two databases disagree on NUL and invalid UTF-8, and pass times in UTC, whole microseconds.
package models
