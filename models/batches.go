package models

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// A Ledger records which of a producer's numbered batches have been applied: all up to Through,
// and those in Beyond. It stays one short row however many batches pass.
type Ledger struct {
	Producer string `gorm:"primaryKey"`
	Through  int64
	Beyond   []int64 `gorm:"serializer:json"`
}

// TableName names the table for GORM.
func (Ledger) TableName() string { return "marquee_batches" }

// Ledger returns a producer's ledger as committed.
func (db *DB) Ledger(ctx context.Context, producer string) (Ledger, error) {
	return findLedger(db.read.WithContext(ctx), producer)
}

// Ledger returns a producer's ledger.
func (tx *Tx) Ledger(producer string) (Ledger, error) {
	return findLedger(tx.db, producer)
}

func findLedger(db *gorm.DB, producer string) (Ledger, error) {
	var ledger Ledger
	err := db.Where("producer = ?", producer).Find(&ledger).Error
	ledger.Producer = producer
	return ledger, err
}

// SaveLedger stores a ledger.
func (tx *Tx) SaveLedger(ledger Ledger) error {
	ledger.Beyond = append([]int64{}, ledger.Beyond...) // nil would be stored as NULL
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&ledger).Error
}

// RecordBatchFailure keeps a batch that could not be applied, and returns how often that has happened.
func (tx *Tx) RecordBatchFailure(name, payload, cause string) (int, error) {
	return scan[int](tx.db.Raw(`INSERT INTO marquee_failed_batches (name, attempts, error, failed_at, payload)
		VALUES (?, 1, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET attempts = marquee_failed_batches.attempts + 1,
		error = excluded.error, failed_at = excluded.failed_at RETURNING attempts`, name, cause, time.Now().UTC(), payload))
}
