// Files times `marquee import` and `marquee export` at several sizes, and prints the results as Markdown.
//
// It builds and starts everything itself, on loopback. It needs Linux, and for shared mode
// redis-server and PostgreSQL. docs/files.md explains the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	counts := flag.String("counts", "30000,300000", "the numbers of notices to make up")
	modes := flag.String("modes", "embedded,shared", "where to keep them")
	formats := flag.String("formats", "jsonl,csv,xlsx", "the formats to time")
	inputs := flag.String("inputs", "", "a `folder` that keeps the made-up files between runs")
	flag.Parse()
	list := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
	b := &bench{inputs: *inputs}
	for _, text := range list(*counts) {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			log.Fatalf("files: %q is not a count", text)
		}
		b.counts = append(b.counts, count)
	}
	if err := b.run(list(*modes), list(*formats)); err != nil {
		log.Fatal("files: ", err)
	}
}

func (b *bench) run(modes, formats []string) error {
	// An interrupt reaches the whole process group, so the run fails by itself and then cleans up.
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if len(b.counts) == 0 {
		return errors.New("-counts is empty")
	}
	defer b.close()
	if err := b.setUp(formats); err != nil {
		return err
	}
	fmt.Printf("Seconds and peak resident memory of one run of each command, %s, %d processors.\n\n| Mode | Work |", runtime.Version(), runtime.NumCPU())
	for _, count := range b.counts {
		fmt.Printf(" %d notices |", count)
	}
	fmt.Printf(" Time a notice, last ÷ first |\n| --- | --- |%s\n", strings.Repeat(" ---: |", len(b.counts)+1))
	for _, mode := range modes {
		for _, format := range formats {
			if err := b.compare(mode, format); err != nil {
				return err
			}
		}
	}
	return nil
}

// A step is a command to time, and what it must print.
type step struct {
	work, command, file, want string
}

func (b *bench) steps(format string, count int) []step {
	name, file := strings.ToUpper(format), b.input(format, count)
	steps := []step{{"Import " + name, "import", file, fmt.Sprintf("%d created, 0 updated, 0 unchanged\n", count)}}
	if format == "jsonl" { // what this adds, the comparison, is the same in every format
		steps = append(steps, step{"Import it again", "import", file, fmt.Sprintf("0 created, 0 updated, %d unchanged\n", count)})
	}
	return append(steps, step{"Export " + name, "export", b.path("out." + format), fmt.Sprintf("%d exported", count)})
}

// compare prints the rows of one format, each size in an installation of its own.
func (b *bench) compare(mode, format string) error {
	results := map[string][]result{}
	for _, count := range b.counts {
		err := b.inInstallation(mode, func(settings map[string]string) error {
			for _, s := range b.steps(format, count) {
				r, err := b.measure(settings, s)
				if err != nil {
					return err
				}
				results[s.work] = append(results[s.work], r)
			}
			return os.Remove(b.path("out." + format))
		})
		if err != nil {
			return err
		}
	}
	for _, s := range b.steps(format, 0) {
		fmt.Printf("| %s | %s |", mode, s.work)
		for _, r := range results[s.work] {
			fmt.Printf(" %.1f s, %d MB |", r.took.Seconds(), r.megabytes)
		}
		each := func(i int) float64 { return results[s.work][i].took.Seconds() / float64(b.counts[i]) }
		fmt.Printf(" %.2f |\n", each(len(b.counts)-1)/each(0))
	}
	return nil
}
