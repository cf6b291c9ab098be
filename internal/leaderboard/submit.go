package leaderboard

import (
	"cmp"
	"context"
	"errors"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/input"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

// MaxMember is the longest member or name, in characters.
const MaxMember = 200

func checkMember(member string) error {
	return input.Required("member", member, MaxMember)
}

// A Submission is a score.
type Submission struct {
	Member string `json:"member" doc:"Who scored, by an id of your own. It is public. Up to 200 characters."`
	Score  int64  `json:"score" minimum:"-9007199254740991" maximum:"9007199254740991"`
	Name   string `json:"name,omitzero" doc:"What to show for the member. Unless given, it stays as it was in this period."`
}

// A Sender is who sends a submission.
type Sender struct {
	ID             string
	IdempotencyKey string // empty for none
	// Audited is false for an API key, whose stream of scores would bury everything else in the log.
	Audited bool
}

// Submit adds a score to the current period, and returns the member's entry. With an idempotency
// key, sending it again within a day adds nothing.
func (b *Boards) Submit(ctx context.Context, name string, s Submission, from Sender) (Entry, error) {
	if err := cmp.Or(checkMember(s.Member), input.Text("name", s.Name, MaxMember), input.IdempotencyKey(from.IdempotencyKey)); err != nil {
		return Entry{}, err
	}
	var board models.Leaderboard
	var period string
	err := b.Feed.DB.Transaction(ctx, func(tx *models.Tx) (err error) {
		// The board's lock also makes two requests with one key take turns.
		if board, err = advance(tx, name); err != nil {
			return err
		}
		now := b.Feed.Now()
		period = board.Rules.Period(now.In(b.Zone))
		if from.IdempotencyKey != "" {
			receipt := models.Receipt{Hash: input.Receipt(from.IdempotencyKey, "scores", board.ID, from.ID), Request: input.Fingerprint(s), Result: period, CreatedAt: now}
			if earlier, err := tx.Receipt(receipt.Hash); !errors.Is(err, models.ErrNotFound) {
				if period = earlier.Result; err == nil && earlier.Request != receipt.Request {
					return input.ErrKeyReused
				}
				return err
			}
			if err := tx.CreateReceipt(receipt); err != nil {
				return err
			}
		}
		if err := apply(tx, board, period, s); err != nil || !from.Audited {
			return err
		}
		_, err = record(ctx, tx, "leaderboard.score", name, audit.Detail{"member": s.Member, "score": s.Score})
		return err
	})
	if err != nil {
		return Entry{}, err
	}
	standing, err := b.standing(ctx, board, period, s.Member, 0)
	return standing.Entry, err
}

func apply(tx *models.Tx, board models.Leaderboard, period string, s Submission) error {
	row, err := tx.Score(board.ID, period, s.Member)
	if err != nil {
		return err
	}
	entry, err := board.Rules.Submit(row.Entry(), s.Score, board.Version)
	if err != nil {
		return input.Invalid("score", "would take the member's score beyond ±%d", int64(ranking.MaxScore))
	}
	row.Demerit, row.Reached, row.Removed, row.Version, row.Name = -entry.Score, entry.Reached, false, board.Version, cmp.Or(s.Name, row.Name)
	return tx.SaveScore(row)
}
