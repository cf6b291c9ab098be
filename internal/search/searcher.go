package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/marquee/cache"
	"example.com/marquee/internal/changes"
	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/response"
	"example.com/marquee/internal/search/index"
	"example.com/marquee/models"
)

// MaxQuery is the longest query, in characters.
const MaxQuery = 500

// A Query selects a page of results.
type Query struct {
	Text     string
	Category string
	Page     response.Page
}

// A Hit is a notice that matched.
type Hit struct {
	ID          int64     `json:"id"`
	ExternalID  *string   `json:"external_id"`
	Title       string    `json:"title"`
	TitleHTML   string    `json:"title_html" doc:"The title as escaped HTML, with each match in a mark element."`
	SnippetHTML string    `json:"snippet_html" doc:"The body around its best match, in the same form."`
	Category    string    `json:"category"`
	PublishAt   time.Time `json:"publish_at"`
}

// Results are a page of hits.
type Results struct {
	response.List[Hit]
	Corrected string `json:"corrected,omitzero" doc:"The query that these are the results of, if the one given had a typo or was in the wrong keyboard layout."`
}

// A Searcher answers searches through a cache.
type Searcher struct {
	indexer *Indexer
	feed    *changes.Feed
	pages   *cache.Cache[Query, *response.Body]
}

// NewSearcher returns a searcher that keeps up to maxBytes of result pages.
func NewSearcher(indexer *Indexer, feed *changes.Feed, maxBytes int64, counters *cache.Counters) *Searcher {
	s := &Searcher{indexer: indexer, feed: feed}
	s.pages = cache.New(cache.Options[Query, *response.Body]{
		Load: s.load, Size: (*response.Body).Size, MaxBytes: maxBytes, Counters: counters, Now: feed.Now,
		Name: func(q Query) string {
			return fmt.Sprintf("%d:%d:%q:%s", q.Page.Number, q.Page.Size, q.Category, q.Text)
		},
	})
	return s
}

// Search returns a page of live notices as [Results], the best first.
func (s *Searcher) Search(ctx context.Context, q Query) (*response.Body, cache.Source, error) {
	version, err := s.indexer.Version(ctx)
	if err != nil {
		return nil, 0, err
	}
	q.Text, q.Category = strings.TrimSpace(q.Text), notice.CategoryName(q.Category)
	return s.pages.Get(ctx, q, version)
}

// Bytes estimates the memory that the cache uses.
func (s *Searcher) Bytes() int64 {
	return s.pages.Bytes()
}

// Close ends the searches in flight.
func (s *Searcher) Close() error {
	s.pages.Close()
	return nil
}

func (s *Searcher) load(ctx context.Context, q Query) (cache.Item[*response.Body], error) {
	// Read before searching: the sweep could replace a hit and end in between.
	suspect := s.indexer.sweeping.Load()
	result := s.indexer.Index.Search(index.Query{
		Text: q.Text, Category: q.Category, Now: s.feed.Now(), Offset: q.Page.Offset(), Limit: q.Page.Size,
	})
	if suspect {
		if err := s.dropOutdated(ctx, &result); err != nil {
			return cache.Item[*response.Body]{}, err
		}
	}
	list := response.List[Hit]{Items: make([]Hit, len(result.Hits)), Total: result.Total, Page: q.Page}
	for i, h := range result.Hits {
		list.Items[i] = Hit{h.ID, h.ExternalID, h.Title, h.TitleHTML, h.SnippetHTML, h.Category, h.PublishAt}
	}
	body, err := response.New(Results{list, result.Corrected})
	return cache.Item[*response.Body]{Value: body, Until: result.Until}, err
}

// dropOutdated leaves out the hits that differ from their notices in SQL.
func (s *Searcher) dropOutdated(ctx context.Context, result *index.Result) error {
	if len(result.Hits) == 0 {
		return nil
	}
	ids := make([]int64, len(result.Hits))
	for i, hit := range result.Hits {
		ids[i] = hit.ID
	}
	rows, err := s.indexer.db.ReleasedNotices(ctx, ids)
	result.Hits = slices.DeleteFunc(result.Hits, func(hit index.Hit) bool {
		return !slices.ContainsFunc(rows, func(n models.Notice) bool { return n.ID == hit.ID && digestOf(&n) == hit.Digest })
	})
	result.Total -= len(ids) - len(result.Hits)
	return err
}
