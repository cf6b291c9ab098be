package models

import "time"

// A Receipt says that a request with an Idempotency-Key has been carried out.
type Receipt struct {
	Hash      string `gorm:"primaryKey"`
	Request   string // a hash of its body
	Result    string
	CreatedAt time.Time `gorm:"autoCreateTime:false"`
}

// TableName names the table for GORM.
func (Receipt) TableName() string { return "marquee_idempotency" }

// Receipt returns a receipt, or [ErrNotFound].
func (tx *Tx) Receipt(hash string) (Receipt, error) {
	return take[Receipt](tx.db, "hash", hash)
}

// CreateReceipt stores a receipt, which commits or fails with the work that it is for.
func (tx *Tx) CreateReceipt(receipt Receipt) error {
	return tx.db.Create(&receipt).Error
}

// PruneReceipts deletes those from before a time.
func (tx *Tx) PruneReceipts(before time.Time) error {
	return tx.db.Exec("DELETE FROM marquee_idempotency WHERE created_at < ?", before).Error
}
