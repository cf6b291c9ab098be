package redisconn

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

const (
	tripAfter = 3           // failures in a row
	restFor   = time.Second // before one command is let through to try again
)

// breaker is a client hook that refuses commands while Redis is not answering.
type breaker struct {
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]
}

func newBreaker(log *slog.Logger) breaker {
	return breaker{gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:      restFor,
		ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= tripAfter },
		IsSuccessful: func(err error) bool { return err == nil || Refused(err) },
		IsExcluded:   func(err error) bool { return errors.Is(err, context.Canceled) || errors.Is(err, redis.ErrClosed) },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				log.Warn("Redis is not answering; going on without it")
			} else if to == gobreaker.StateClosed {
				log.Info("Redis is answering again")
			}
		},
	})}
}

// admitted marks a context whose command has passed the breaker. A new connection's handshake runs
// the hooks again, and must not be refused as a second trial.
type admitted struct{}

func (b breaker) call(ctx context.Context, send func(context.Context) error) error {
	if ctx.Value(admitted{}) != nil {
		return send(ctx)
	}
	done, err := b.circuit.Allow()
	if err != nil {
		return err
	}
	err = send(context.WithValue(ctx, admitted{}, true))
	done(err)
	return err
}

func (b breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return b.call(ctx, func(ctx context.Context) error { return next(ctx, cmd) })
	}
}

func (b breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return b.call(ctx, func(ctx context.Context) error { return next(ctx, cmds) })
	}
}
