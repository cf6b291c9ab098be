package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"net/url"
	"slices"
)

// A work is a load on Marquee alone.
type work struct {
	name string
	load load
}

// otherWork times what has no peer here. Between them, the cases also fill every cache.
func (b *bench) otherWork() error {
	random := rand.New(rand.NewPCG(1, 1))
	zipf, order := rand.NewZipf(random, 1.01, 1, uint64(b.count-1)), random.Perm(b.count)
	var skewed, every, pages, suggestions []string
	for range 200_000 {
		skewed = append(skewed, noticePath(order[zipf.Uint64()]+1))
	}
	for i, id := range order {
		suggestions = append(suggestions, api+"/search/suggest?q="+url.QueryEscape(string([]rune{'가' + rune(id%399)*28, '가' + rune(i%399)*28})))
		every = append(every, noticePath(id+1))
		pages = append(pages, fmt.Sprintf("%s/notices?page=%d&per_page=%d", api, id/100+1, i%81+20))
	}
	edits := load{connections: 1}
	for i := range 1000 {
		edits.requests = append(edits.requests, fmt.Sprintf("PATCH %s/admin/notices/%d\t%s\t{\"category\":\"edit %d\"}", api, i%99%b.count+1, b.token, i%7))
	}
	compressed := gets(every...)
	compressed.gzip = true

	works := slices.DeleteFunc([]work{
		{"Notices by a Zipf law", gets(skewed...)},
		{"Every notice in turn, gzip", compressed},
		{"Lists, each a different page", gets(pages...)},
		{"Suggestions, each different", gets(suggestions...)},
		{"Edits, one at a time", edits},
	}, func(w work) bool { return !b.only.MatchString(w.name) })
	if len(works) > 0 {
		printHeading("Other work", "Work | "+sampleHeading, 1)
	}
	return b.timeEach(works...)
}

func (b *bench) timeEach(works ...work) error {
	for _, w := range works {
		log.Print("measuring: ", w.name)
		medians, _, err := b.alternate(trial{b.marquee, w.load})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %v |\n", w.name, medians[0])
	}
	return nil
}

func (b *bench) footprint() error {
	printHeading("Footprint", "Measure | Result", 1)
	fmt.Printf("| `marquee import` | %.1f s |\n", b.importTook.Seconds())
	fmt.Printf("| Start until ready, on one processor | %.1f s |\n", b.startTook.Seconds())
	fmt.Printf("| Peak resident memory over all the above | %d MB |\n", usageOf(b.marquee.process.Pid).peak)
	return nil
}
