// Package drop gives out coupons, stock and seats, first come, first served.
//
// Everything is decided in SQL, under the lock of the drop's row and by the database's clock, so a
// drop never grants more than it has and Redis has no say. A node commits the claims that are waiting
// in groups, one transaction for each. A drop that is sold out, closed or not yet open refuses from
// memory, except those who may already have a claim.
package drop
