package importer

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/changes"
	"example.com/marquee/internal/notice"
	"example.com/marquee/models"
)

// A batch is staged with one statement. It ends at either bound.
const (
	batchRows  = 50
	batchBytes = 2 << 20
)

// Options say how to read a file.
type Options struct {
	// Zone is that of dates which name none.
	Zone *time.Location
	// DryRun reports what would change, and changes nothing.
	DryRun bool
}

// A Report says what an import did.
type Report struct {
	Created   int
	Updated   int
	Unchanged int
	// Ignored has the names in the file that are not fields of a notice.
	Ignored []string
}

var errDryRun = errors.New("dry run")

// Import reads JSON Lines. It returns once every node knows of the changes. If any row is bad, the
// error is a [*BadRows].
func Import(ctx context.Context, feed *changes.Feed, file io.Reader, options Options) (Report, error) {
	var report Report
	var announced []models.Change
	err := feed.DB.Stage(ctx, func(staging *models.Staging) error {
		checker := newChecker(options.Zone)
		if err := stage(ctx, staging, file, checker); err != nil {
			return err
		}
		return staging.Transaction(func(tx *models.Tx) error {
			created, updated, err := tx.MergeStaged(feed.Now(), options.DryRun)
			if err != nil {
				return err
			}
			report = Report{
				Created: len(created), Updated: len(updated), Unchanged: max(0, checker.rows()-len(created)-len(updated)),
				Ignored: slices.Sorted(maps.Keys(checker.ignored)),
			}
			if options.DryRun {
				return errDryRun
			}
			if err := audit.Record(ctx, tx, "notice.import", "notices", audit.Detail{"created": report.Created, "updated": report.Updated}); err != nil {
				return err
			}
			announced, err = feed.Announce(tx, notice.Changed(slices.Concat(created, updated)...))
			return err
		})
	})
	if errors.Is(err, errDryRun) {
		return report, nil
	} else if err != nil {
		return Report{}, err
	}
	if report.Created+report.Updated >= 1000 {
		_ = feed.DB.AnalyzeNotices(ctx) // the database gets round to it anyway
	}
	feed.Settle(ctx, announced)
	return report, nil
}

// stage reads and checks rows on one goroutine while another writes them.
func stage(ctx context.Context, staging *models.Staging, file io.Reader, checker *checker) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []models.StagedNotice, 2)
	group.Go(func() error {
		for batch := range batches {
			if err := staging.Add(batch); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		defer close(batches)
		var batch []models.StagedNotice
		size := 0
		send := func() {
			select {
			case batches <- batch:
			case <-ctx.Done():
			}
			batch, size = nil, 0
		}
		for record := range jsonLines(file) {
			if row, ok := checker.check(record); ok {
				batch, size = append(batch, row), size+len(row.Body)
			}
			if len(batch) == batchRows || size >= batchBytes {
				send()
			}
			if ctx.Err() != nil || checker.bad.full() {
				break
			}
		}
		if len(checker.bad.Rows) > 0 {
			return &checker.bad
		}
		if len(batch) > 0 {
			send()
		}
		return ctx.Err()
	})
	return group.Wait()
}
