package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/marquee/internal/testenv"
)

func TestImportedNoticesAreServedAndARestartKeepsTheirCounts(t *testing.T) {
	inBothModes(t, func(t *testing.T, s site) {
		file := os.Getenv("MARQUEE_TEST_NOTICES")
		if file == "" {
			file = s.madeUpNotices(testenv.Size(500, 30_000), 1)
		}
		var count int
		_, err := fmt.Sscanf(s.mustRun("import", file), "%d created, 0 updated, 0 unchanged", &count)
		testenv.Check(t, err)

		n := s.start()
		testenv.Equal(t, "total", n.Get("/notices").Int("total"), count)
		words := strings.Fields(n.Get("/notices/2").Text("title"))
		term := words[0] + " " + words[1]
		for person := range 3 {
			n.From(person).Get("/notices/7").Want(200)
			if found := n.From(person).Get("/search?per_page=100&q=%s+%s", words[0], words[1]).Each("id"); !strings.Contains("|"+found+"|", "|2|") {
				t.Errorf("%q found %s, and not notice 2", term, found)
			}
		}
		n.stop() // at once, while the counts are still in memory

		n = s.start()
		testenv.Equal(t, "views", n.From(0).Get("/notices/7").Int("views"), 3)
		testenv.Equal(t, "the most viewed", n.Get("/notices?sort=views&per_page=1").Each("id"), "7")
		top := n.Get("/search/popular")
		testenv.Equal(t, "popular", top.Each("term")+" "+top.Each("searchers"), term+" 3")
	})
}

func TestReadsGoOnDuringAnImportAndShowItWhenItReturns(t *testing.T) {
	inBothModes(t, func(t *testing.T, s site) {
		count := testenv.Size(1500, 30_000)
		s.mustRun("import", s.madeUpNotices(count, 1))
		n := s.start()
		old := n.Get("/notices/%d", count).Text("title")

		var done atomic.Bool
		replacements := s.madeUpNotices(count, 2)
		testenv.Together(2, func(i int) {
			if i == 0 {
				defer done.Store(true)
				output, _ := s.run("import", replacements)
				testenv.Equal(t, "report", output, fmt.Sprintf("0 created, %d updated, 0 unchanged\n", count))
			}
			for !done.Load() && i == 1 {
				for _, r := range []testenv.Reply{n.Get("/notices/%d", count), n.Get("/notices"), n.Search(old)} {
					if r.Status != 200 || r.Source() == "stale" {
						t.Errorf("during the import: %d from %s: %.200s", r.Status, r.Source(), r.Body)
						return
					}
				}
			}
		})

		title := n.Get("/notices/%d", count).Text("title")
		testenv.Equal(t, "the old title is served", title == old || strings.Contains(n.Search(old).Each("title"), old), false)
		testenv.Eventually(t, "the new title is found", func() bool { return strings.Contains(n.Search(title).Each("title"), title) })
	})
}
