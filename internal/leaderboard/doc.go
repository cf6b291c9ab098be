// Package leaderboard owns leaderboards. A score is in SQL before its write returns, and ranks come
// from a sorted set that follows SQL. While that set is missing, or without Redis, SQL answers.
package leaderboard
