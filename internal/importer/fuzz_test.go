package importer

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func FuzzWhatIsAcceptedCanBeStored(f *testing.F) {
	f.Add(`{"title":"t","body":"b","publish_at":"2026. 3. 2. 14:00+09"}`)
	f.Add("\xff\xfe{\x00}\x00\n\x00")
	f.Add(`{"title":"\ud800","body":1,"pinned":"y","expire_at":"9999-12-31T23:59:59-23"}`)
	f.Fuzz(func(t *testing.T, file string) {
		checker := newChecker(time.UTC)
		for record := range jsonLines(strings.NewReader(file)) {
			row, ok := checker.check(record)
			if text := row.Title + row.Body; ok && (!utf8.ValidString(text) || strings.Contains(text, "\x00") || row.Title == "") {
				t.Fatalf("accepted %+v", row)
			}
		}
	})
}
