package node

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"example.com/marquee/cache"
	"example.com/marquee/internal/changes"
	"example.com/marquee/internal/config"
	"example.com/marquee/internal/embedded"
	"example.com/marquee/internal/events"
	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/popular"
	"example.com/marquee/internal/redisconn"
	"example.com/marquee/internal/search"
	"example.com/marquee/internal/views"
	"example.com/marquee/lock"
)

// A Node is everything that serves requests.
type Node struct {
	Stores
	// Redis is Peers, or in embedded mode the server inside the process.
	Redis redis.UniversalClient

	Notices  *notice.Reader
	Editor   *notice.Editor
	Views    *views.Counter
	Indexer  *search.Indexer
	Searcher *search.Searcher
	Searches *popular.Recorder
	Popular  *popular.Board
	Events   *events.Pipeline

	counters cache.Counters
}

// Open connects, migrates and joins the other nodes. Its background work starts with [Stores.RunWhile].
func Open(ctx context.Context, cfg config.Config, log *slog.Logger) (*Node, error) {
	n := &Node{Stores: Stores{Config: cfg, Log: log}}
	role := changes.SharedNode
	if cfg.Embedded() {
		role = changes.OnlyNode
	}
	err := n.open(ctx, role)
	if err == nil {
		err = n.openRedis()
	}
	if err == nil {
		err = n.assemble(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) openRedis() error {
	if n.Redis = n.Peers; n.Peers != nil {
		return nil
	}
	server, err := embedded.NewRedis()
	if err != nil {
		return err
	}
	n.Redis = redisconn.OpenInProcess(server.Dial, n.Log)
	n.closers, n.workers = append(n.closers, server, n.Redis), append(n.workers, server.Run)
	return nil
}

func (n *Node) assemble(ctx context.Context) error {
	secret, err := n.DB.Setting(ctx, "secret", rand.Text()+rand.Text())
	if err != nil {
		return err
	}
	totals, err := views.OpenTotals(ctx, n.DB, n.Feed, n.Log)
	if err != nil {
		return err
	}
	var locks *lock.Locker
	if n.Peers != nil {
		// Lock names hold the epoch, so installations that share this channel cannot wake each other.
		locks = lock.New(n.Peers, n.Config.Redis.Prefix+":locks")
		n.workers = append(n.workers, locks.Run)
	}
	memory, stale := int64(n.Config.Cache.MemoryMB)<<20, n.Config.Cache.StaleIfError

	n.Notices = notice.NewReader(notice.ReaderOptions{
		DB: n.DB, Feed: n.Feed, Totals: totals, Peers: n.Peers, Locks: locks,
		MaxBytes: memory * 3 / 4, TTL: n.Config.Cache.TTL, StaleIfError: stale, Counters: &n.counters,
	})
	n.Editor = notice.NewEditor(n.DB, n.Feed, totals)
	n.Views = views.NewCounter(n.Feed, n.Peers, secret)
	n.Indexer = search.NewIndexer(n.DB, n.Feed, n.Log)
	n.Searcher = search.NewSearcher(n.Indexer, n.Feed, memory/4, &n.counters)
	n.Searches = popular.NewRecorder(n.Indexer.Index, n.Feed.Now, secret)
	n.Popular = popular.NewBoard(popular.BoardOptions{
		DB: n.DB, Redis: n.Redis, Feed: n.Feed, Indexer: n.Indexer, StaleIfError: stale, Log: n.Log,
	}, &n.counters)
	n.Events = events.New(events.Options{
		DB: n.DB, Redis: n.Redis, Namespace: n.Feed.Namespace, Log: n.Log,
		Kinds: map[string]events.Kind{"views": n.Views, "searches": n.Searches},
	})
	n.closers = append(n.closers, n.Notices, n.Searcher, n.Popular)
	n.workers = append(n.workers, totals.Run, n.Indexer.Run, n.Popular.Run, n.Events.Run)
	return nil
}
