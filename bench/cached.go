package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"example.com/marquee/internal/notice"
)

// What Marquee's rate should reach, as a multiple of each peer's.
var goals = map[string]float64{"Bare Gin": 0.85, "Varnish": 1, "Textbook": 8}

// cachedReads measures each kind of cached read beside the three peers, plain and compressed.
func (b *bench) cachedReads() error {
	small, err1 := b.noticeOfSize(2000)
	large, err2 := b.noticeOfSize(5000)
	searches, err3 := b.searches()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	for _, path := range searches[:min(len(searches), 50)] { // which fills the Top-10
		if _, err := b.get(path, nil); err != nil {
			return err
		}
	}

	reads := slices.DeleteFunc([]cachedRead{
		{"Small notice", noticePath(small), true},
		{"Larger notice", noticePath(large), true},
		{"List", api + "/notices", false},
		{"Search page", searches[0], false},
		{"Top-10", api + "/search/popular", false},
	}, func(read cachedRead) bool { return !b.only.MatchString(read.name) })
	if len(reads) > 0 {
		printHeading("Cached reads", "Read | Server | "+sampleHeading+" | Marquee's ratio | Target", 2)
	}
	for _, read := range reads {
		log.Print("measuring: ", read.name)
		if err := b.cachedRead(read); err != nil {
			return err
		}
	}
	return nil
}

type cachedRead struct {
	name, path string
	viewed     bool
}

func (b *bench) cachedRead(read cachedRead) error {
	peers, err := b.startPeers(read.path)
	if err != nil {
		return err
	}
	var before notice.Counted
	size, err := b.get(read.path, &before)
	if err != nil {
		return err
	}
	completed := 0
	for _, form := range []string{fmt.Sprintf("%.1f KB", float64(size)/1000), "gzip"} {
		l := gets(read.path)
		l.gzip = form == "gzip"
		trials := []trial{{b.marquee, l}}
		for _, peer := range peers {
			trials = append(trials, trial{peer, l})
		}
		medians, counts, err := b.alternate(trials...)
		if err != nil {
			return err
		}
		completed += counts[0]
		fmt.Printf("| **%s, %s** | **Marquee** | %v | | |\n", read.name, form, medians[0])
		for i, peer := range peers {
			fmt.Printf("| | %s | %v | %.2f× | %g× |\n", peer.name, medians[i+1], medians[0].rate/medians[i+1].rate, goals[peer.name])
		}
	}
	for _, peer := range peers {
		_ = peer.process.End(os.Interrupt) // the baselines have no clean way to stop
	}
	if read.viewed {
		return b.checkViews(read.path, before.Views+int64(completed))
	}
	return nil
}

// checkViews voids a measurement in which Marquee did not count every view. It may have counted
// the requests that were in flight when each run ended, too.
func (b *bench) checkViews(path string, least int64) error {
	most := least + int64(2*(b.rounds+1)*connections) + 10
	var counted notice.Counted
	for deadline := time.Now().Add(6 * time.Second); counted.Views < least && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if _, err := b.get(path, &counted); err != nil {
			return err
		}
	}
	if counted.Views < least || counted.Views > most {
		return fmt.Errorf("the runs are void: %s has %d views, not %d to %d", path, counted.Views, least, most)
	}
	return nil
}
