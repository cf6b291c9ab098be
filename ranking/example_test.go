package ranking_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"example.com/marquee/ranking"
)

func connect() (client *redis.Client, stop func()) {
	server, _ := miniredis.Run()
	return redis.NewClient(&redis.Options{Addr: server.Addr()}), server.Close
}

func ExampleLeaderboard() {
	client, stop := connect()
	defer stop()

	// scores stands for your table. Its submit stores what Rules.Submit returns.
	laps, db := ranking.Rules{Order: ranking.LowFirst, Keep: ranking.Best}, &scores{}
	_ = db.submit(laps, "red", 62)
	_ = db.submit(laps, "blue", 58)
	_ = db.submit(laps, "red", 58)
	_ = db.submit(laps, "blue", 70)

	board := ranking.Leaderboard{Table: db, Set: ranking.NewProjection(client, "game:", "laps", time.Hour, db)}
	page, _ := board.Page(context.Background(), 0, 10)
	for i, e := range page.Entries {
		fmt.Println(page.Offset+i+1, e.Member, laps.Merit(e.Score))
	}
	// Output:
	// 1 blue 58
	// 2 red 58
}

func ExampleTrending() {
	client, stop := connect()
	defer stop()

	// counts stands for your tables. Its record stores what Moves and Deltas return.
	db, now := &counts{}, time.Now()
	hour := ranking.Trending{Redis: client, Prefix: "shop:", Counts: db, Bucket: 5 * time.Minute, Window: time.Hour}
	use := func(term string, person int64, ago time.Duration) {
		db.record(ranking.Use{Term: term, Person: person, Bucket: hour.BucketOf(now.Add(-ago))})
	}
	use("tea", 1, 30*time.Minute)
	use("tea", 1, 0)
	use("tea", 2, 2*time.Hour)
	use("coffee", 1, 0)
	use("coffee", 2, 0)

	top, _ := hour.Top(context.Background(), now, 10)
	for _, e := range top {
		fmt.Println(e.Member, e.Score)
	}
	// Output:
	// coffee 2
	// tea 1
}
