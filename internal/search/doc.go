// Package search keeps each node's index in step with SQL, and serves result pages from it.
//
// An edit is searchable when its write returns: a search waits for the index to take in whatever
// the change feed has announced. A large import is the exception. It becomes searchable at indexing
// speed, and meanwhile every hit is compared with SQL, so removed or outdated text is never shown.
//
// Result pages are cached in memory only. Making one costs less than sharing it through Redis
// would, and a node that is halfway through an import has nothing to share.
package search
