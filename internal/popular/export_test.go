package popular

import (
	"context"
	"time"
)

// TermsAt and CloseBucket let a test choose the time.

func (b *Board) TermsAt(ctx context.Context, window Window, now time.Time) ([]Term, error) {
	return b.publicTerms(ctx, Query{window, MaxLimit}, now)
}

func (b *Board) CloseBucket(ctx context.Context, now time.Time) error { return b.closeBucket(ctx, now) }
