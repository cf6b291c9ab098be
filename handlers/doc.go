// Package handlers is the HTTP interface. A handler parses a request, calls one capability and
// renders its answer.
//
// Cached public reads are plain Gin handlers, since validation by reflection would cost half as much
// again as a cache hit. Everything else goes through huma. Both kinds are in the OpenAPI document,
// from the same Go types that they send.
package handlers
