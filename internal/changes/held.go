package changes

import (
	"context"
	"time"

	"example.com/marquee/cache"
)

// Held is one small value that every node keeps whole, and loads again when its ref changes.
type Held[V any] struct {
	feed  *Feed
	ref   Ref
	cache *cache.Cache[struct{}, V]
}

// Hold returns a value that is loaded on first use.
func Hold[V any](feed *Feed, ref Ref, load func(context.Context) (V, error)) *Held[V] {
	return &Held[V]{feed, ref, cache.New(cache.Options[struct{}, V]{
		Name: func(struct{}) string { return ref.Topic }, Size: func(V) int { return 0 }, Now: feed.Now,
		// Nothing but a change outdates it, so it can stand in for as long as the feed allows.
		StaleIfError: 365 * 24 * time.Hour,
		Load: func(ctx context.Context, _ struct{}) (item cache.Item[V], err error) {
			item.Value, err = load(ctx)
			return item, err
		},
	})}
}

// Get returns the value, and the version that it was asked for at.
func (h *Held[V]) Get(ctx context.Context) (value V, version cache.Version, err error) {
	if version, err = h.feed.Version(ctx, h.ref); err == nil {
		value, _, err = h.cache.Get(ctx, struct{}{}, version)
	}
	return value, version, err
}

// Close ends any load in flight.
func (h *Held[V]) Close() error {
	h.cache.Close()
	return nil
}
