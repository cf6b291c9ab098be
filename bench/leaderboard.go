package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"example.com/marquee/internal/rig"
)

// leaderboard times reads and writes of one large board. It fills the board through SQL, so it needs shared mode.
func (b *bench) leaderboard() error {
	if b.embedded || !b.only.MatchString("Leaderboard") {
		return nil
	}
	const board = "/leaderboards/game"
	key, err := b.newKey("scores")
	if err != nil {
		return err
	}
	if _, err := b.call(http.MethodPut, api+"/admin"+board, key, `{"keep":"sum"}`, nil); err != nil {
		return err
	}
	rebuilding, err := b.fillLeaderboard(api + board)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	standings, pages, scores := load{}, load{}, load{connections: 16}
	for range 50_000 {
		member := random.IntN(b.members) + 1
		standings.requests = append(standings.requests, fmt.Sprintf("GET %s%s/members/m%d?around=2", api, board, member))
		pages.requests = append(pages.requests, fmt.Sprintf("GET %s%s?page=%d", api, board, member/20+1))
		scores.requests = append(scores.requests, fmt.Sprintf("POST %s/admin%s/scores\t%s\t{\"member\":\"m%d\",\"score\":%d}", api, board, key, member, random.IntN(100)))
	}
	printHeading(fmt.Sprintf("A leaderboard of %d members", b.members), "Work | "+sampleHeading, 1)
	err = b.timeEach(
		work{"The first page", gets(api + board)}, work{"Pages, each different", pages},
		work{"Ranks with neighbours, each different", standings}, work{"Scores, 16 at a time", scores},
	)
	fmt.Printf("\nBuilding its sorted set from SQL took %.1f s.\n", rebuilding.Seconds())
	return err
}

// fillLeaderboard returns how long the sorted set took to appear after the first read.
func (b *bench) fillLeaderboard(path string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, b.databaseURL)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	for _, statement := range []string{rig.FillLeaderboard("game", b.members), "VACUUM marquee_scores"} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return 0, err
		}
	}
	options, err := redis.ParseURL(b.redisURL)
	if err != nil {
		return 0, err
	}
	client := redis.NewClient(options)
	defer client.Close()
	for start := time.Now(); ; time.Sleep(500 * time.Millisecond) {
		if _, err := b.get(path, nil); err != nil {
			return 0, err
		}
		if built, err := client.Keys(ctx, "*leaderboard*:state").Result(); err != nil || len(built) > 0 {
			return time.Since(start), err
		}
	}
}
