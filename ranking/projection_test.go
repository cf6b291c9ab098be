package ranking_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/marquee/internal/testenv"
	_ "example.com/marquee/internal/testenv/seeded"
	"example.com/marquee/ranking"
)

// history is a source that keeps every write. Its version is their number.
type history struct {
	writes []ranking.Entry
	// afterRead, if set, runs once between a read of the entries and its return.
	afterRead func()
}

func (h *history) Version(context.Context) (int64, error) { return int64(len(h.writes)), nil }

func (h *history) All(ctx context.Context) ([]ranking.Entry, error) { return h.Since(ctx, 0) }

func (h *history) Since(_ context.Context, version int64) ([]ranking.Entry, error) {
	entries, met := []ranking.Entry{}, map[string]bool{}
	for _, write := range slices.Backward(h.writes[version:]) {
		if !met[write.Member] {
			entries, met[write.Member] = append(entries, write), true
		}
	}
	slices.SortFunc(entries, func(a, b ranking.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Member, b.Member))
	})
	if run := h.afterRead; run != nil {
		h.afterRead = nil
		run()
	}
	return entries, nil
}

func TestASyncedProjectionEqualsItsSourceWhateverRedisLost(t *testing.T) {
	client := testenv.Redis(t)()
	rapid.Check(t, func(t *rapid.T) {
		source, prefix := &history{}, testenv.Prefix()
		p := ranking.NewProjection(client, prefix, "set", time.Minute, source)
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				source.writes = append(source.writes, ranking.Entry{
					Member: rapid.SampledFrom([]string{"a", "b", "가", "{c}"}).Draw(t, "member"),
					Score:  rapid.SampledFrom([]int64{0, 1, 2, -5, 1<<53 - 1, 1<<53 - 2}).Draw(t, "score"),
				})
			},
			"evict": func(t *rapid.T) {
				client.Del(t.Context(), prefix+"{set}:"+rapid.SampledFrom([]string{"scores", "state"}).Draw(t, "key"))
			},
			"read": func(t *rapid.T) {
				syncErr := p.Sync(t.Context())
				got, err := p.Range(t.Context(), 0, 10)
				if want, _ := source.All(t.Context()); errors.Join(syncErr, err) != nil || !slices.Equal(got, want) {
					t.Fatalf("got %v (%v, %v), want %v", got, syncErr, err, want)
				}
			},
		})
	})
}

func TestASlowUpdateCannotUndoANewerOne(t *testing.T) {
	for name, built := range map[string]bool{"catching up": true, "rebuilding": false} {
		t.Run(name, func(t *testing.T) {
			source := &history{writes: []ranking.Entry{{Member: "a", Score: 1}}}
			p := ranking.NewProjection(testenv.Redis(t)(), testenv.Prefix(), "set", time.Minute, source)
			if built {
				testenv.Check(t, p.Sync(t.Context()))
			}
			source.writes = append(source.writes, ranking.Entry{Member: "a", Score: 2})
			source.afterRead = func() {
				source.writes = append(source.writes, ranking.Entry{Member: "a", Score: 3})
				testenv.Check(t, p.Sync(t.Context()))
			}
			testenv.Check(t, p.Sync(t.Context()))
			got, err := p.Range(t.Context(), 0, 1)
			testenv.Check(t, err)
			testenv.Equal(t, "entries", got, []ranking.Entry{{Member: "a", Score: 3}})
		})
	}
}

func TestALargeSetIsBuiltWholeAndFollowsASourceThatWentBack(t *testing.T) {
	source := &history{}
	for i := range 2500 {
		source.writes = append(source.writes, ranking.Entry{Member: strconv.Itoa(i), Score: int64(i)})
	}
	p := ranking.NewProjection(testenv.Redis(t)(), testenv.Prefix(), "set", time.Minute, source)
	_, err := p.Range(t.Context(), 0, 1)
	testenv.Equal(t, "before a sync", err, ranking.ErrNotBuilt)
	for _, size := range []int{2500, 3} {
		source.writes = source.writes[:size]
		testenv.Check(t, p.Sync(t.Context()))
		got, err := p.Range(t.Context(), 0, 5000)
		testenv.Check(t, err)
		want, _ := source.All(t.Context())
		testenv.Equal(t, "entries", got, want)
	}
}
