package ranking

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// An Entry is a member and its score, which is exact within ±2^53.
type Entry struct {
	Member string
	Score  int64
}

// A Source is the committed data behind a [Projection].
type Source interface {
	// Version returns a number that rises, in commit order, whenever a score changes.
	Version(ctx context.Context) (int64, error)
	// All returns every entry.
	All(ctx context.Context) ([]Entry, error)
	// Since returns the entries that changed after the version, with their current scores.
	Since(ctx context.Context, version int64) ([]Entry, error)
}

// A Projection is a sorted set that follows a [Source]. Any number of processes can sync and read
// the same one.
type Projection struct {
	redis  redis.UniversalClient
	source Source
	name   string
	ttl    time.Duration
}

// NewProjection returns the projection kept under name, which becomes the hash tag of its keys.
// They expire ttl after the last change.
func NewProjection(client redis.UniversalClient, prefix, name string, ttl time.Duration, source Source) *Projection {
	return &Projection{redis: client, source: source, name: prefix + "{" + name + "}", ttl: ttl}
}

// keys are the sorted set and the hash that holds its version and size.
func (p *Projection) keys() []string {
	return []string{p.name + ":scores", p.name + ":state"}
}

const (
	// absent is the version of a set that is not there, or not whole.
	absent = -1
	// chunk is the most entries sent in one command.
	chunk = 1000
)

// The size is kept beside the version because Redis can evict either key without the other.
const versionFunctions = `
local function version()
	local state = redis.call('HMGET', KEYS[2], 'version', 'size')
	if tonumber(state[2] or -1) ~= redis.call('ZCARD', KEYS[1]) then return '-1' end
	return state[1]
end
local function seal(to, ttl)
	redis.call('HSET', KEYS[2], 'version', to, 'size', redis.call('ZCARD', KEYS[1]))
	redis.call('PEXPIRE', KEYS[1], ttl)
	redis.call('PEXPIRE', KEYS[2], ttl)
	return 1
end
`

// KEYS: scores, state.
var readVersion = redis.NewScript(versionFunctions + `return version()`)

// KEYS: scores, state. ARGV: from, to, ttl, then score and member in pairs.
var update = redis.NewScript(versionFunctions + `
if version() ~= ARGV[1] then return 0 end
if #ARGV > 3 then redis.call('ZADD', KEYS[1], unpack(ARGV, 4)) end
return seal(ARGV[2], ARGV[3])`)

// KEYS: scores, state, the set built aside. ARGV: from, to, ttl, the size it should have.
var swap = redis.NewScript(versionFunctions + `
if version() ~= ARGV[1] or redis.call('ZCARD', KEYS[3]) ~= tonumber(ARGV[4]) then
	redis.call('UNLINK', KEYS[3])
	return 0
end
redis.call('UNLINK', KEYS[1])
if ARGV[4] ~= '0' then redis.call('RENAME', KEYS[3], KEYS[1]) end
return seal(ARGV[2], ARGV[3])`)

// Sync makes the set show at least what the source held when it was called.
func (p *Projection) Sync(ctx context.Context) error {
	needed := int64(absent)
	for range 5 {
		// Redis is read first. The other order would mistake a faster process for a source that went back.
		shown, err := readVersion.Run(ctx, p.redis, p.keys()).Int64()
		if err != nil {
			return fmt.Errorf("ranking: %w", err)
		}
		current, err := p.source.Version(ctx)
		if err != nil {
			return err
		}
		if needed == absent {
			needed = current
		}
		if needed <= shown && shown <= current {
			return nil
		}
		if done, err := p.advance(ctx, shown, current); done || err != nil {
			return err
		}
	}
	return errors.New("ranking: the set keeps changing under its update")
}

// advance moves the set from one version to another, unless somebody else has moved it meanwhile.
func (p *Projection) advance(ctx context.Context, from, to int64) (bool, error) {
	if from == absent || from > to {
		return p.rebuild(ctx, from, to)
	}
	changed, err := p.source.Since(ctx, from)
	if err != nil {
		return false, err
	}
	if len(changed) > chunk {
		return p.rebuild(ctx, from, to)
	}
	return update.Run(ctx, p.redis, p.keys(), appendEntries([]any{from, to, p.ttl.Milliseconds()}, changed)...).Bool()
}

func (p *Projection) rebuild(ctx context.Context, from, to int64) (bool, error) {
	entries, err := p.source.All(ctx)
	if err != nil {
		return false, err
	}
	aside := p.name + ":aside:" + rand.Text()
	for part := range slices.Chunk(entries, chunk) {
		_, err := p.redis.TxPipelined(ctx, func(tx redis.Pipeliner) error {
			tx.Do(ctx, appendEntries([]any{"zadd", aside}, part)...)
			tx.Expire(ctx, aside, time.Minute)
			return nil
		})
		if err != nil {
			return false, fmt.Errorf("ranking: %w", err)
		}
	}
	return swap.Run(ctx, p.redis, append(p.keys(), aside), from, to, p.ttl.Milliseconds(), len(entries)).Bool()
}

// Scores are stored negated, so that one ascending range gives high scores first and equal ones in
// the order of their members.
func appendEntries(args []any, entries []Entry) []any {
	for _, e := range entries {
		args = append(args, -e.Score, e.Member)
	}
	return args
}

// ErrNotBuilt means that the set is not in Redis. Call [Projection.Sync] and read again.
var ErrNotBuilt = errors.New("ranking: the set is not built")

// KEYS: scores, state. ARGV: first and last rank.
var readRange = redis.NewScript(versionFunctions + `
if version() == '-1' then return false end
return redis.call('ZRANGE', KEYS[1], ARGV[1], ARGV[2], 'WITHSCORES')`)

// Range returns up to count entries after skipping offset: the highest score first, and equal
// scores in byte order of their members.
func (p *Projection) Range(ctx context.Context, offset, count int) ([]Entry, error) {
	if count <= 0 {
		return nil, nil
	}
	reply, err := readRange.Run(ctx, p.redis, p.keys(), offset, offset+count-1).StringSlice()
	if errors.Is(err, redis.Nil) {
		return nil, ErrNotBuilt
	} else if err != nil {
		return nil, fmt.Errorf("ranking: %w", err)
	}
	entries := make([]Entry, 0, len(reply)/2)
	for pair := range slices.Chunk(reply, 2) {
		score, err := strconv.ParseFloat(pair[1], 64)
		if err != nil {
			return nil, fmt.Errorf("ranking: %w", err)
		}
		entries = append(entries, Entry{Member: pair[0], Score: -int64(score)})
	}
	return entries, nil
}
