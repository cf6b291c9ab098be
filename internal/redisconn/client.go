package redisconn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

func init() {
	redis.SetLogger(quietLogger{})
}

// quietLogger keeps the client's line for every failed dial out of the log. The breaker reports
// an outage once.
type quietLogger struct{}

func (quietLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// Open returns a client for the server at rawURL. It does not connect yet.
func Open(rawURL string, timeout time.Duration, log *slog.Logger) (redis.UniversalClient, error) {
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		// The parser's own message can hold the password.
		return nil, errors.New("redis.url is not a valid Redis URL, such as redis://:password@host:6379/0")
	}
	return open(options, timeout, log), nil
}

// OpenInProcess returns a client that connects through dial.
func OpenInProcess(dial func(context.Context, string, string) (net.Conn, error), log *slog.Logger) redis.UniversalClient {
	// There is no network to fail here, only a busy processor.
	return open(&redis.Options{Dialer: dial}, 5*time.Second, log)
}

func open(options *redis.Options, timeout time.Duration, log *slog.Logger) redis.UniversalClient {
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled, EndpointType: maintnotifications.EndpointTypeNone}
	// A command that timed out may have run, so only its caller can know whether to send it again.
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.ContextTimeoutEnabled = true
	options.DialTimeout = timeout
	options.ReadTimeout = timeout
	options.WriteTimeout = timeout
	options.PoolTimeout = timeout
	client := redis.NewClient(options)
	client.AddHook(newBreaker(log))
	return client
}

// Refused reports whether err is the server's own answer, such as to a wrong password, rather than
// a failure to reach it.
func Refused(err error) bool {
	_, answered := errors.AsType[redis.Error](err)
	return answered
}
