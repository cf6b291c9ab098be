package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
)

// units is more than any run can take.
const units = 10_000_000

// stores are one process's connections.
type stores struct {
	servers
	clients  int
	db       *pgxpool.Pool
	redis    redis.UniversalClient
	voters   []redis.UniversalClient
	commands counter
}

// connect allows each client a connection to each server, so none waits for a pool.
func connect(ctx context.Context, to servers, clients int) (s *stores, err error) {
	s = &stores{servers: to, clients: clients}
	for _, url := range to.Redis {
		options, err := redis.ParseURL(url)
		if err != nil {
			return nil, err
		}
		options.PoolSize = clients + 1
		client := redis.NewClient(options)
		client.AddHook(&s.commands)
		s.voters = append(s.voters, client)
	}
	s.redis = s.voters[0]
	s.db, err = pgxpool.New(ctx, fmt.Sprint(to.Postgres, "?pool_max_conns=", clients))
	return s, err
}

// warm opens the connections to PostgreSQL, each of which costs it a process.
func (s *stores) warm(ctx context.Context) error {
	for range s.clients {
		conn, err := s.db.Acquire(ctx)
		if err != nil {
			return err
		}
		defer conn.Release()
	}
	return nil
}

func (s *stores) close() {
	s.db.Close()
	for _, client := range s.voters {
		_ = client.Close()
	}
}

func (s *stores) restock(ctx context.Context) error {
	_, err := s.db.Exec(ctx, fmt.Sprintf(`
		DROP TABLE IF EXISTS stock;
		CREATE TABLE stock (id int PRIMARY KEY, quantity bigint, remaining bigint, version bigint);
		INSERT INTO stock VALUES (1, %d, %[1]d, 0)`, units))
	for _, client := range s.voters {
		err = errors.Join(err, client.FlushAll(ctx).Err())
	}
	return err
}

// A counter is a hook that counts the commands that clients send, but for their greetings.
type counter struct{ atomic.Int64 }

func (c *counter) count(cmds ...redis.Cmder) {
	for _, cmd := range cmds {
		if name := cmd.Name(); name != "hello" && name != "client" {
			c.Add(1)
		}
	}
}

func (*counter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (c *counter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		c.count(cmd)
		return next(ctx, cmd)
	}
}

func (c *counter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		c.count(cmds...)
		return next(ctx, cmds)
	}
}
