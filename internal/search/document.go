package search

import (
	"encoding/binary"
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
