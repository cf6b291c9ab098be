package models

import (
	"context"
	"time"

	"gorm.io/gorm/clause"
)

// An Image is a row of marquee_images.
type Image struct {
	Hash      string
	MediaType string
	CreatedAt time.Time `gorm:"autoCreateTime:false"`
	Content   []byte
}

// TableName names the table for GORM.
func (Image) TableName() string { return "marquee_images" }

// AddImage stores an image, and reports whether it is new.
func (tx *Tx) AddImage(image Image) (bool, error) {
	added := tx.db.Clauses(clause.OnConflict{DoNothing: true}).Create(&image)
	return added.RowsAffected > 0, added.Error
}

// Image returns the image that has a hash.
func (db *DB) Image(ctx context.Context, hash string) (Image, error) {
	return take[Image](db.read.WithContext(ctx), "hash", hash)
}
