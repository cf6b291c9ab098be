// Package images keeps the pictures that staff put in notices.
//
// An image is named by the hash of its content, so it never changes, needs no place in the change
// feed, and can be cached for ever by anyone.
package images

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"time"

	"example.com/marquee/cache"
	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/input"
	"example.com/marquee/models"
)

const (
	// MaxBytes is the size of the largest image.
	MaxBytes = 5 << 20
	// cacheBytes bounds the images that a node keeps in memory.
	cacheBytes = 32 << 20
)

// MediaTypes are the kinds that are taken. SVG is not one, because it can hold a script.
var MediaTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// ErrNotFound means that no image has that hash.
var ErrNotFound = errors.New("there is no such image")

var hashForm = regexp.MustCompile(`^[0-9a-f]{64}$`)

// A Store keeps images in SQL, and the most wanted of them in memory.
type Store struct {
	db    *models.DB
	cache *cache.Cache[string, models.Image]
}

// NewStore returns a store.
func NewStore(db *models.DB) *Store {
	return &Store{db, cache.New(cache.Options[string, models.Image]{
		MaxBytes: cacheBytes, TTL: 365 * 24 * time.Hour,
		Name: func(hash string) string { return hash },
		Size: func(image models.Image) int { return len(image.Content) },
		// A missing image is an error here, and so is never cached: it may be uploaded at any moment.
		Load: func(ctx context.Context, hash string) (item cache.Item[models.Image], err error) {
			item.Value, err = db.Image(ctx, hash)
			return item, err
		},
	})}
}

// Add stores an image, whose kind is told from its content alone, and returns its hash.
func (s *Store) Add(ctx context.Context, content []byte) (string, error) {
	sum := sha256.Sum256(content)
	image := models.Image{
		Hash: hex.EncodeToString(sum[:]), MediaType: http.DetectContentType(content),
		CreatedAt: time.Now().UTC().Truncate(time.Microsecond), Content: content,
	}
	if !slices.Contains(MediaTypes, image.MediaType) {
		return "", input.Invalid("image", "must be a PNG, JPEG, GIF or WebP file, sent as the whole request body")
	}
	return image.Hash, s.db.Transaction(ctx, func(tx *models.Tx) error {
		if added, err := tx.AddImage(image); !added {
			return err
		}
		return audit.Record(ctx, tx, "image.upload", audit.Target("image", image.Hash), audit.Detail{"type": image.MediaType, "bytes": len(content)})
	})
}

// Get returns an image, and where it came from.
func (s *Store) Get(ctx context.Context, hash string) (image models.Image, source cache.Source, err error) {
	if !hashForm.MatchString(hash) {
		return image, source, ErrNotFound
	}
	// The first look may have joined a load that began before the upload. The second cannot.
	for range 2 {
		if image, source, err = s.cache.Get(ctx, hash, cache.Version{}); !errors.Is(err, models.ErrNotFound) {
			return image, source, err
		}
	}
	return image, source, ErrNotFound
}

// Close ends any load in flight.
func (s *Store) Close() error {
	s.cache.Close()
	return nil
}
