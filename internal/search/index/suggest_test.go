package index

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAFewTitlesAreTheFirstOfAllUntilTheAnswerChanges(t *testing.T) {
	hour := func(n int) time.Time { return now.Add(time.Duration(n) * time.Hour) }
	rapid.Check(t, func(t *rapid.T) {
		const count, few = 40, 3
		x := New()
		for id := range int64(count) {
			from := rapid.IntRange(-20, 3).Draw(t, "from")
			x.Put(new(Analyser).Analyse(&Document{
				ID:        id,
				Title:     rapid.SampledFrom([]string{"서버 점검", "게임 서버", "tjqj", "환불 안내"}).Draw(t, "title"),
				PublishAt: hour(from),
				ExpireAt:  hour(from + rapid.IntRange(1, 100).Draw(t, "life")),
			}, ""))
		}
		got, until := x.Titles("서버", now, few)
		for h := 0; h < 10 && (until.IsZero() || hour(h).Before(until)); h++ {
			all, _ := x.Titles("서버", hour(h), count)
			if want := all[:min(few, len(all))]; !slices.Equal(got, want) {
				t.Fatalf("after %d hours: got %v, want %v", h, got, want)
			}
		}
	})
}
