package models

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"
)

// A StagedNotice is one row of an import. What it leaves nil keeps its stored value in a notice
// that exists, and takes the default in a new one.
type StagedNotice struct {
	Line        int
	ExternalID  *string
	Category    *string
	Pinned      *bool
	Status      *string
	PublishAt   *time.Time
	ExpireAt    *time.Time
	KeepsExpiry bool // the row does not mention expire_at, as opposed to clearing it
	Title       string
	Body        string
}

// TableName names the table for GORM.
func (StagedNotice) TableName() string { return "marquee_staged_notices" }

// Staging holds the rows of an import where no other connection sees them or waits for them.
type Staging struct {
	db   *DB
	conn *gorm.DB
}

// Stage runs do with an empty staging table. Nothing is kept unless do returns nil.
func (db *DB) Stage(ctx context.Context, do func(*Staging) error) error {
	run := func(conn *gorm.DB) error {
		conn = conn.Session(&gorm.Session{NewDB: true})
		err := conn.Exec(db.types(`CREATE TEMPORARY TABLE marquee_staged_notices (line BIGINT PRIMARY KEY,
			external_id TEXT UNIQUE, category TEXT, pinned BOOLEAN, status TEXT, publish_at TIMESTAMPTZ,
			expire_at TIMESTAMPTZ, keeps_expiry BOOLEAN, title TEXT, body TEXT)`)).Error
		if err != nil {
			return err
		}
		defer conn.WithContext(context.WithoutCancel(ctx)).Exec("DROP TABLE marquee_staged_notices")
		return do(&Staging{db: db, conn: conn})
	}
	if db.postgres {
		// Behind a connection pooler, only a transaction keeps to one session.
		return db.write.WithContext(ctx).Transaction(run)
	}
	// In SQLite a transaction would hold the write lock for as long as the file takes to read.
	return db.write.WithContext(ctx).Connection(run)
}

// Add stages rows.
func (s *Staging) Add(rows []StagedNotice) error {
	return s.conn.Create(rows).Error
}

// Transaction is [DB.Transaction] on the connection that sees the staged rows.
func (s *Staging) Transaction(do func(*Tx) error) error {
	return s.db.transaction(s.conn, do)
}

const (
	// sameNotice matches a staged row s to the stored notice n that it stands for. Each branch has an
	// index. A notice that one row names by its external_id is not matched by the text of another.
	sameNotice = `(n.external_id = s.external_id OR s.external_id IS NULL AND n.title = s.title
		AND octet_length(n.body) = octet_length(s.body) AND n.body = s.body
		AND NOT EXISTS (SELECT 1 FROM marquee_staged_notices other WHERE other.external_id = n.external_id))`

	// mergedColumns are the columns of n after s has been merged into it.
	mergedColumns = `s.title, s.body, COALESCE(s.category, n.category), COALESCE(s.pinned, n.pinned),
		COALESCE(s.status, n.status),
		CASE WHEN s.status = 'published' THEN COALESCE(s.publish_at, n.publish_at, @now) ELSE COALESCE(s.publish_at, n.publish_at) END,
		CASE WHEN s.keeps_expiry THEN n.expire_at ELSE s.expire_at END`
)

// MergeStaged updates the notices that staged rows match, on external_id or else on title and
// body, and creates the rest. It returns the ids of both. A deleted notice stays deleted.
//
// A dry run, which the caller rolls back, returns lines in place of new ids: PostgreSQL would not take
// the ids back.
func (tx *Tx) MergeStaged(now time.Time, dryRun bool) (created, updated []int64, err error) {
	if _, err := tx.Raise(bulkWrites); err != nil {
		return nil, nil, err
	}
	if tx.postgres {
		// A planner that takes the notices for few would scan them for every row, while they grow.
		if err := tx.db.Exec("SET LOCAL enable_seqscan = off; SET LOCAL jit = off").Error; err != nil {
			return nil, nil, err
		}
	}
	at := sql.Named("now", now)
	updated, err = scan[[]int64](tx.db.Raw(`UPDATE marquee_notices AS n
		SET (title, body, category, pinned, status, publish_at, expire_at) = (`+mergedColumns+`),
			version = n.version + 1, updated_at = @now
		FROM marquee_staged_notices s WHERE `+sameNotice+` AND (`+mergedColumns+`) IS DISTINCT FROM
			(n.title, n.body, n.category, n.pinned, n.status, n.publish_at, n.expire_at)
		RETURNING id`, at))
	if err != nil {
		return nil, nil, err
	}
	const unmatched = `FROM marquee_staged_notices s WHERE NOT EXISTS (SELECT 1 FROM marquee_notices n WHERE ` + sameNotice + `)`
	if dryRun {
		created, err = scan[[]int64](tx.db.Raw("SELECT line " + unmatched))
		return created, updated, err
	}
	created, err = scan[[]int64](tx.db.Raw(`INSERT INTO marquee_notices
			(external_id, title, body, category, pinned, status, publish_at, expire_at, created_at, updated_at)
		SELECT external_id, title, body, COALESCE(category, ''), COALESCE(pinned, FALSE), COALESCE(status, 'published'),
			CASE WHEN status = 'draft' THEN publish_at ELSE COALESCE(publish_at, @now) END, expire_at, @now, @now
		`+unmatched+` ORDER BY line RETURNING id`, at))
	return created, updated, err
}

// AnalyzeNotices renews the planner's statistics, as is due after a large import.
func (db *DB) AnalyzeNotices(ctx context.Context) error {
	if !db.postgres {
		return nil // SQLite's plans are right without statistics
	}
	// The vacuum lets lists and totals be answered from their indexes alone.
	return db.write.WithContext(ctx).Exec("VACUUM (ANALYZE, PROCESS_TOAST FALSE) marquee_notices").Error
}
