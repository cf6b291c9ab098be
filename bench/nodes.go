package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"example.com/marquee/bench/report"
	"example.com/marquee/internal/notice"
)

const (
	mostNodes = 4
	// steadyRate is the requests a second that the nodes share, which two processors can keep up with
	// even from a cold start.
	steadyRate = 2500
)

// nodes measures what the same traffic costs Redis and PostgreSQL, and how long an edit takes, as
// nodes are added. The first has the server's processor, and the others share the load's.
func (b *bench) nodes() error {
	if b.embedded {
		return nil
	}
	traffic, err := b.traffic(100_000)
	if err != nil {
		return err
	}
	nodes, lone := []target{b.marquee}, time.Duration(0)
	defer func() { stop(nodes[1:]...) }()
	var editRows []string
	var ratios []float64
	table := b.report.Table("Nodes", "Nodes | Load | Requests/s | Redis commands | SQL statements | Redis CPU ms | PostgreSQL CPU ms", 2)
	for {
		if err := b.storeCosts(nodes, traffic, table); err != nil {
			return err
		}
		times, err := b.timeEdits(nodes)
		if err != nil {
			return err
		}
		if len(nodes) == 1 {
			lone = p99(times)
		} else {
			ratios = append(ratios, p99(times).Seconds()/lone.Seconds())
		}
		editRows = append(editRows, fmt.Sprintf("%d | %.1f | %.1f", len(nodes), millis(times[len(times)/2]), millis(p99(times))))
		if len(nodes) == mostNodes {
			break
		}
		added, err := b.startNode(loadCore)
		if err != nil {
			return err
		}
		nodes = append(nodes, added)
	}
	table = b.report.Table("Edits", "Nodes | Median ms | p99 ms", 1)
	for _, row := range editRows {
		table.Row("%s", row)
	}
	b.report.AtMost("An edit visible on 2 to 4 nodes ÷ on one, p99", 2, "×", ratios...)
	return nil
}

func p99(sorted []time.Duration) time.Duration { return sorted[len(sorted)*99/100] }

// traffic is an app's requests: half are for notices and a tenth are searches, both by a Zipf law,
// and the rest are for the home screen and lists. A fifth come from people who are signed in.
func (b *bench) traffic(count int) ([]request, error) {
	searches, err := b.searches()
	if err != nil {
		return nil, err
	}
	tokens, err := b.signIn(min(signedInPeople, b.count/10), searches)
	if err != nil {
		return nil, err
	}
	random, nextNotice, nextSearch := rand.New(rand.NewPCG(3, 3)), zipf(b.count), zipf(len(searches))
	requests := make([]request, count)
	for i := range requests {
		r := request{method: http.MethodGet, path: api + "/home"}
		switch share := random.IntN(10); {
		case share < 5:
			r.path = noticePath(nextNotice())
		case share < 6:
			r.path = searches[nextSearch()-1]
		case share < 7:
			r.path = fmt.Sprint(api, "/notices?page=", 1+random.IntN(3))
		}
		if random.IntN(5) == 0 {
			r.token = tokens[random.IntN(len(tokens))]
		}
		requests[i] = r
	}
	return requests, nil
}

// storeCosts adds the rows of one number of nodes. They are for 1,000 requests, or when idle for a second.
func (b *bench) storeCosts(nodes []target, traffic []request, table *report.Table) error {
	if _, err := b.marquee.call(http.MethodPost, api+"/admin/cache/invalidate", b.token, `{"scope":"all"}`, nil); err != nil {
		return err
	}
	length := time.Duration(b.rounds) * b.duration
	steady := func() (int, error) {
		start, count := time.Now(), int(steadyRate*length.Seconds())
		_, err := together(connections, count, func(i int) error {
			time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / steadyRate)))
			return nodes[i%len(nodes)].send(traffic[i%len(traffic)], discard)
		})
		return count, err
	}
	type phase struct {
		name string
		send func() (int, error)
	}
	phases := []phase{
		{"Idle, for a second", func() (int, error) { time.Sleep(length); return 0, nil }},
		{"From a cold cache", steady},
		{"The same again", steady},
	}
	if len(nodes) == 1 {
		l := load{addresses: manyClients}
		for _, r := range traffic {
			l.requests = append(l.requests, "GET "+r.path+"\t"+r.token)
		}
		flatOut := func() (int, error) {
			s, err := b.measure(b.marquee, l, 2*length)
			return s.requests, err
		}
		phases = append(phases, phase{"Flat out, warming up", flatOut}, phase{"Flat out", flatOut})
	}
	awaitIdle(nodes...)
	for _, p := range phases {
		before, err1 := b.storeUsage(nodes)
		start := time.Now()
		requests, err2 := p.send()
		took := time.Since(start)
		after, err3 := b.storeUsage(nodes)
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		units := float64(requests) / 1000
		if requests == 0 {
			units = took.Seconds()
		}
		each := func(i int) float64 { return (after[i] - before[i]) / units }
		table.Row("%d | %s | %.0f | %.0f | %.0f | %.1f | %.1f", len(nodes), p.name, float64(requests)/took.Seconds(), each(0), each(1), each(2), each(3))
	}
	return nil
}

// storeUsage returns the totals of the table's last four columns. Redis counts the commands in a script too.
func (b *bench) storeUsage(nodes []target) (totals [4]float64, err error) {
	store, err := b.redisClient()
	if err != nil {
		return totals, err
	}
	defer store.Close()
	info, err := store.Info(context.Background(), "stats").Result()
	statements := 0
	for _, node := range nodes {
		err = errors.Join(err, node.send(request{http.MethodGet, "/metrics", b.token, ""}, func(body io.Reader) error {
			metrics, err := io.ReadAll(body)
			statements += numberAfter(string(metrics), "\nmarquee_sql_statements_total")
			return err
		}))
	}
	commands := numberAfter(info, "total_commands_processed:")
	return [4]float64{float64(commands), float64(statements), millis(usageOf(b.redis).cpu), millis(usageOf(b.postgres).cpu)}, err
}

// timeEdits returns the sorted times of the run whose p99 is the median. An edit returns once it is
// visible everywhere, which is checked on every node after it.
func (b *bench) timeEdits(nodes []target) ([]time.Duration, error) {
	time.Sleep(2 * time.Second) // for the counts of the traffic to reach SQL
	runs := make([][]time.Duration, b.rounds)
	for round := range runs {
		for i := range min(300, b.count/30) {
			var written, seen notice.Heading
			edit := b.edit(i%20 + 1)
			start := time.Now()
			_, err := b.marquee.call(edit.method, edit.path, edit.token, edit.body, &written)
			runs[round] = append(runs[round], time.Since(start))
			for _, node := range nodes {
				if err == nil {
					_, err = node.get(noticePath(int(written.ID)), &seen)
				}
				if err == nil && seen.Version != written.Version {
					err = fmt.Errorf("the run is void: version %d was read after %d was written", seen.Version, written.Version)
				}
			}
			if err != nil {
				return nil, err
			}
		}
		slices.Sort(runs[round])
	}
	return median(runs, p99), nil
}
