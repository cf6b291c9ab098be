package redisconn

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

const (
	tripAfter = 3           // failures in a row
	restFor   = time.Second // before one command is let through to try again
)

// breakers are those of one client.
type breakers struct {
	log *slog.Logger
	// failed has, by the name of a server, when a command was last refused by its breaker.
	failed sync.Map
}

// failing goes by recent failures, since the breaker of a master that has been replaced never closes.
func (b *breakers) failing() (servers int64) {
	for _, last := range b.failed.Range {
		if time.Since(last.(time.Time)) < 5*restFor {
			servers++
		}
	}
	return servers
}

// admitted marks a context whose command has passed a breaker. A new connection's handshake runs
// the hooks again, and must not be refused as a second trial.
type admitted struct{}

// add returns a hook that refuses commands while a server is not answering.
func (b *breakers) add(server string) hook {
	circuit := gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:      restFor,
		ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= tripAfter },
		IsSuccessful: func(err error) bool { return err == nil || Refused(err) },
		IsExcluded:   isOwnDoing,
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				b.log.Warn("Redis is not answering; going on without it", "server", server)
			} else if to == gobreaker.StateClosed {
				b.failed.Delete(server)
				b.log.Info("Redis is answering again", "server", server)
			}
		},
	})
	return func(ctx context.Context, send func(context.Context) error) error {
		if ctx.Value(admitted{}) != nil {
			return send(ctx)
		}
		done, err := circuit.Allow()
		if err != nil {
			b.failed.Store(server, time.Now())
			return err
		}
		err = send(context.WithValue(ctx, admitted{}, true))
		done(err)
		return err
	}
}

// A hook stands around the sending of each command or pipeline.
type hook func(ctx context.Context, send func(context.Context) error) error

func (hook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h hook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return h(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (h hook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return h(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
	}
}
