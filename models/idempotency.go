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

// Receipts returns those that exist, by their hashes.
func (tx *Tx) Receipts(hashes []string) (map[string]Receipt, error) {
	receipts := map[string]Receipt{}
	if len(hashes) == 0 {
		return receipts, nil
	}
	rows, err := scan[[]Receipt](tx.db.Model(&Receipt{}).Where(among(tx.dialect, "hash", hashes)))
	for _, row := range rows {
		receipts[row.Hash] = row
	}
	return receipts, err
}

// CreateReceipts stores receipts, which commit or fail with the work that they are for.
func (tx *Tx) CreateReceipts(receipts []Receipt) error {
	if len(receipts) == 0 {
		return nil
	}
	return tx.db.Create(receipts).Error
}

// PruneReceipts deletes those from before a time.
func (tx *Tx) PruneReceipts(before time.Time) error {
	return tx.db.Exec("DELETE FROM marquee_idempotency WHERE created_at < ?", before).Error
}
