package search

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"example.com/marquee/internal/search/index"
	"example.com/marquee/models"
)

func documentOf(n *models.Notice, digest uint64) *index.Document {
	d := &index.Document{
		ID: n.ID, ExternalID: n.ExternalID, Title: n.Title,
		Category: n.Category, PublishAt: n.PublishAt.UTC(), Digest: digest,
	}
	if n.ExpireAt != nil {
		d.ExpireAt = *n.ExpireAt
	}
	return d
}

// digestOf covers everything that a document takes from its notice. The version would not do: an
// edit by hand leaves it alone.
func digestOf(n *models.Notice) uint64 {
	hash := xxhash.New()
	for _, text := range []*string{n.ExternalID, &n.Title, &n.Body, &n.Category} {
		if text != nil {
			_, _ = hash.WriteString(*text)
		}
		_, _ = hash.WriteString("\x00")
	}
	for _, t := range []*time.Time{n.PublishAt, n.ExpireAt} {
		if t != nil {
			_ = binary.Write(hash, binary.BigEndian, t.UnixMicro())
		}
	}
	return hash.Sum64()
}

// Checker returns a function that leaves out the documents which a sweep has yet to find outdated.
// Get it before reading the index: the sweep could replace a document and end in between.
func (x *Indexer) Checker() func(context.Context, []*index.Document) ([]*index.Document, error) {
	suspect := x.sweeping.Load()
	return func(ctx context.Context, documents []*index.Document) ([]*index.Document, error) {
		if !suspect || len(documents) == 0 {
			return documents, nil
		}
		ids := make([]int64, len(documents))
		for i, d := range documents {
			ids[i] = d.ID
		}
		rows, err := x.db.ReleasedNotices(ctx, ids)
		return slices.DeleteFunc(documents, func(d *index.Document) bool {
			return !slices.ContainsFunc(rows, func(n models.Notice) bool { return n.ID == d.ID && digestOf(&n) == d.Digest })
		}), err
	}
}
