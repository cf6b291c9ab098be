package redisconn

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

const pingEvery = 2 * time.Second

// Listen passes the messages of the channels to hear, until ctx ends or the connection fails. A
// connection that leaves a ping unanswered has failed; the client's own check would sit on it.
func Listen(ctx context.Context, client redis.UniversalClient, hear func(*redis.Message), channels ...string) error {
	subscription := client.Subscribe(ctx, channels...)
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for pinged := false; ; {
		received, err := subscription.ReceiveTimeout(ctx, pingEvery)
		quiet := errors.Is(err, os.ErrDeadlineExceeded)
		if quiet && !pinged {
			err = subscription.Ping(ctx)
		}
		if err != nil {
			return err
		}
		pinged = quiet
		if message, ok := received.(*redis.Message); ok {
			hear(message)
		}
	}
}
