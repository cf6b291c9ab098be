package models

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// A Watcher is told of a statement, without its values. It returns the context to run it in, and what
// to call when it has ended.
type Watcher func(ctx context.Context, statement string) (_ context.Context, end func())

// Watch has watcher called for each later statement on PostgreSQL.
func (db *DB) Watch(watcher Watcher) {
	db.tracer.watcher.Store(&watcher)
}

type tracer struct {
	watcher atomic.Pointer[Watcher]
}

type endKey struct{}

func (t *tracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	watch := t.watcher.Load()
	if watch == nil {
		return ctx
	}
	ctx, end := (*watch)(ctx, query.SQL)
	return context.WithValue(ctx, endKey{}, end)
}

func (*tracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if end, watched := ctx.Value(endKey{}).(func()); watched {
		end()
	}
}
