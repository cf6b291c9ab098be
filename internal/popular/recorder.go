package popular

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"example.com/marquee/internal/events"
	"example.com/marquee/internal/search/index"
	"example.com/marquee/models"
)

const (
	bucketLength = 5 * time.Minute
	// maxTerm is the longest search, in characters, that can be ranked.
	maxTerm = 50
	// maxPerBatch bounds the searches that a node counts in one flush. Past it they are passed over.
	maxPerBatch = 2000
)

func bucketOf(t time.Time) int64 {
	return t.Unix() / int64(bucketLength/time.Second)
}

// personal matches an e-mail address, and seven or more digits however they are grouped, which
// covers phone, card, account and resident numbers.
var personal = regexp.MustCompile(`\S\s*@\s*\S|(\pN[\s\pP\pS]{0,3}){7}`)

// A Recorder gathers searches. It is an [events.Kind].
type Recorder struct {
	index  *index.Index
	now    func() time.Time
	secret []byte
	seed   maphash.Seed

	mu      sync.Mutex
	recent  *events.Recent
	pending []typed
}

// typed is a search as it arrived.
type typed struct {
	text   string
	person string
	bucket int64
}

// recorded is a search as it travels in a batch.
type recorded struct {
	models.Search
	Titled bool `json:"titled,omitzero"`
}

// NewRecorder returns a recorder. People are stored as hashes keyed with the secret.
func NewRecorder(index *index.Index, now func() time.Time, secret string) *Recorder {
	return &Recorder{
		index: index, now: now, secret: []byte("searcher" + secret), seed: maphash.MakeSeed(),
		recent: events.NewRecent(1<<17, uint64(bucketLength/time.Second)),
	}
}

// Record counts a search. Everything that takes time is left for [Recorder.Drain].
func (r *Recorder) Record(text string, searcher events.Visitor) {
	now := r.now()
	search := typed{text, searcher.Person(), bucketOf(now)}
	fingerprint := maphash.Comparable(r.seed, search)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pending) < maxPerBatch && r.recent.Add(fingerprint, now.Unix()) {
		r.pending = append(r.pending, search)
	}
}

// Drain takes the searches gathered. What looks like personal data goes no further than this.
func (r *Recorder) Drain(context.Context) any {
	r.mu.Lock()
	pending := r.pending
	r.pending = nil
	r.mu.Unlock()

	var searches []recorded
	terms := map[string]recorded{}
	mac := hmac.New(sha256.New, r.secret)
	for _, search := range pending {
		s, known := terms[search.text]
		if !known {
			s = r.termOf(search.text)
			terms[search.text] = s
		}
		if s.Term != "" {
			mac.Reset()
			mac.Write([]byte(search.person))
			s.Person, s.Bucket = int64(binary.BigEndian.Uint64(mac.Sum(nil))), search.bucket
			searches = append(searches, s)
		}
	}
	if len(searches) == 0 {
		return nil
	}
	return searches
}

// termOf returns the zero value for text that is not to be counted.
func (r *Recorder) termOf(text string) recorded {
	phrase := index.NewPhrase(text)
	if utf8.RuneCountInString(phrase.Spelling) > maxTerm || personal.MatchString(norm.NFKC.String(text)) || personal.MatchString(phrase.Spelling) {
		return recorded{}
	}
	return recorded{models.Search{Term: phrase.Key, Spelling: phrase.Spelling}, r.index.InTitle(phrase, r.now())}
}

// Apply moves each person from the bucket of their last search of a term to that of the new one.
func (r *Recorder) Apply(tx *models.Tx, drained []jsontext.Value, revision int64) error {
	type who struct {
		term   string
		person int64
	}
	latest, titled := map[who]models.Search{}, map[string]bool{}
	for _, value := range drained {
		var searches []recorded
		if err := json.Unmarshal(value, &searches); err != nil {
			return err
		}
		for _, s := range searches {
			if key := (who{s.Term, s.Person}); s.Bucket > latest[key].Bucket {
				latest[key] = s.Search
			}
			titled[s.Term] = titled[s.Term] || s.Titled
		}
	}
	stored, err := tx.LastSearches(slices.Collect(maps.Values(latest)))
	if err != nil {
		return err
	}

	moves := map[models.SearchCount]int64{}
	move := func(s models.Search, people int64) {
		moves[models.SearchCount{Term: s.Term, Spelling: s.Spelling, Bucket: s.Bucket}] += people
	}
	for _, old := range stored {
		if key := (who{old.Term, old.Person}); old.Bucket >= latest[key].Bucket {
			latest[key] = old // a batch that arrives late moves nobody back
		}
		move(old, -1)
	}
	for _, s := range latest {
		move(s, 1)
	}
	counts := make([]models.SearchCount, 0, len(moves))
	for count, people := range moves {
		if count.Searchers = people; titled[count.Term] {
			count.Titled = 1
		}
		counts = append(counts, count)
	}
	if err := tx.SaveSearches(slices.Collect(maps.Values(latest))); err != nil {
		return err
	}
	return tx.AddSearchCounts(counts, revision)
}
