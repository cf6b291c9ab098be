package notice

import "example.com/marquee/internal/changes"

// Topic is the topic of one notice in the change feed. The key is its id.
const Topic = "notice"

var (
	// Lists changes with every write to a notice.
	Lists = changes.Ref{Topic: "lists"}
	// Bulk stands for more notices than are worth naming, as after a large import.
	Bulk = changes.Ref{Topic: "notices"}
	// Reindex asks search to compare every notice with SQL before it answers again.
	Reindex = changes.Ref{Topic: "search"}
)

// maxNamed is the most notices that one write names. Naming more could make a poll outlast its lease.
const maxNamed = 200

// Changed returns what a write to the given notices announces.
func Changed(ids ...int64) []changes.Ref {
	if len(ids) == 0 {
		return nil
	}
	if len(ids) > maxNamed {
		return []changes.Ref{Lists, Bulk}
	}
	refs := []changes.Ref{Lists}
	for _, id := range ids {
		refs = append(refs, changes.Ref{Topic: Topic, Key: id})
	}
	return refs
}
