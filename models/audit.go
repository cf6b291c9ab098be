package models

import (
	"context"
	"time"
)

// An AuditEntry is one change made by staff.
type AuditEntry struct {
	ID      int64
	At      time.Time
	Actor   string
	ActorID string
	Action  string
	Target  string
	Detail  map[string]any `gorm:"serializer:json"`
}

// TableName names the table for GORM.
func (AuditEntry) TableName() string { return "marquee_audit" }

// Audit adds an entry, which commits or fails with the change that it describes.
func (tx *Tx) Audit(entry AuditEntry) error {
	return tx.db.Create(&entry).Error
}

// ListAudit returns a page of the entries that equal the filter in the fields that it sets, the
// newest first, and their number.
func (db *DB) ListAudit(ctx context.Context, filter AuditEntry, offset, limit int) ([]AuditEntry, int, error) {
	return page[AuditEntry](db.read.WithContext(ctx).Model(&AuditEntry{}).Where(&filter), "id DESC", offset, limit)
}
