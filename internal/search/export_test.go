package search

import "context"

// Step is one pass of the indexer's loop.
func (x *Indexer) Step(ctx context.Context) error { return x.step(ctx) }

const StepSize = stepSize
