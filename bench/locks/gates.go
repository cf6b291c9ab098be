package main

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/redis/go-redis/v9"
)

// These methods decide in Redis who gets a unit, and then record it in the row.

const countKey = "taken"

func (s *stores) watch(ctx context.Context) error {
	for {
		err := s.redis.Watch(ctx, func(tx *redis.Tx) error {
			taken, err := tx.Get(ctx, countKey).Int64()
			if err != nil && !errors.Is(err, redis.Nil) {
				return err
			}
			if taken >= units {
				return errSoldOut
			}
			_, err = tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Set(ctx, countKey, taken+1, 0).Err() })
			return err
		}, countKey)
		if err == nil {
			return s.decrement(ctx)
		} else if !errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
}

// KEYS: the winners. ARGV: a person, the number of units.
var admit = redis.NewScript(`
if redis.call('SCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
return redis.call('SADD', KEYS[1], ARGV[1])`)

func (s *stores) luaGate(ctx context.Context) error {
	won, err := admit.Run(ctx, s.redis, []string{"winners"}, rand.Text(), units).Bool()
	if err != nil {
		return err
	}
	if !won {
		return errSoldOut
	}
	return s.decrement(ctx)
}
