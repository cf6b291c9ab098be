package ranking

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// ErrNotRanked means that the member has no score.
var ErrNotRanked = errors.New("ranking: the member has no score")

// A Slice is a run of a ranking.
type Slice struct {
	Entries []Entry
	// Offset is how many entries rank above the first, and Total how many there are in all.
	Offset, Total int
}

// ARGV: the first and last place, from 0. With a third, a member, they count from that member's place.
// Returns the offset, the size, and then members and scores.
var readSlice = redis.NewScript(functions + `
if version() == '-1' then return false end
local place = 0
if ARGV[3] then
	local reached = redis.call('HGET', KEYS[2], ARGV[3])
	if not reached then return {} end
	place = redis.call('ZRANK', KEYS[1], reached .. ARGV[3])
end
local first, last = string.format('%d', math.max(0, place + ARGV[1])), string.format('%d', place + ARGV[2])
local reply = redis.call('ZRANGE', KEYS[1], first, last, 'WITHSCORES')
table.insert(reply, 1, string.format('%d', redis.call('ZCARD', KEYS[1])))
table.insert(reply, 1, first)
return reply`)

// Range returns up to count entries, at least one, after skipping offset. The highest score is first.
func (p *Projection) Range(ctx context.Context, offset, count int) (Slice, error) {
	return p.read(ctx, offset, offset+max(1, count)-1)
}

// Around returns a member's entry, with up to reach entries on either side.
func (p *Projection) Around(ctx context.Context, member string, reach int) (Slice, error) {
	return p.read(ctx, -reach, reach, member)
}

func (p *Projection) read(ctx context.Context, args ...any) (s Slice, err error) {
	reply, err := readSlice.Run(ctx, p.redis, p.keys(), args...).StringSlice()
	switch {
	case errors.Is(err, redis.Nil):
		return s, ErrNotBuilt
	case err != nil:
		return s, fmt.Errorf("ranking: %w", err)
	case len(reply) == 0:
		return s, ErrNotRanked
	}
	// All of these were written as numbers by this package.
	s.Offset, _ = strconv.Atoi(reply[0])
	s.Total, _ = strconv.Atoi(reply[1])
	for pair := range slices.Chunk(reply[2:], 2) {
		reached, _ := strconv.ParseInt(pair[0][:reachedWidth], 16, 64)
		score, _ := strconv.ParseFloat(pair[1], 64)
		s.Entries = append(s.Entries, Entry{Member: pair[0][reachedWidth:], Score: -int64(score), Reached: reached})
	}
	return s, nil
}

// Index returns a member's place among the entries, or -1.
func (s Slice) Index(member string) int {
	return slices.IndexFunc(s.Entries, func(e Entry) bool { return e.Member == member })
}
