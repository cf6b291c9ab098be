package drop

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"example.com/marquee/models"
)

const rowsAtOnce = 2000

// WriteClaims writes a drop's claims as CSV, with times in a zone. It writes nothing if there is no such drop.
func (d *Drops) WriteClaims(ctx context.Context, w io.Writer, filter models.ClaimFilter, zone *time.Location) error {
	if _, err := d.current(ctx, filter.Drop); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	records := [][]string{{"\ufeffposition", "id", "status", "user_id", "subject", "username", "code", "seats", "quantity", "created_at"}}
	for {
		rows, err := d.Feed.DB.ListClaims(ctx, filter, 0, rowsAtOnce)
		if err != nil {
			return err
		}
		for _, c := range rows {
			filter.After = c.Position()
			records = append(records, []string{
				number(c.Position()), number(c.ID), string(c.Status), c.UserID, asText(c.Subject), asText(c.Username), asText(c.Code),
				asText(strings.Join(c.Seats, ", ")), number(c.Quantity), time.UnixMicro(c.CreatedAt).In(zone).Format(time.RFC3339),
			})
		}
		if err := out.WriteAll(records); err != nil || len(rows) < rowsAtOnce {
			return err
		}
		records = records[:0]
	}
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

func asText(cell string) string {
	if cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
		return "'" + cell
	}
	return cell
}
