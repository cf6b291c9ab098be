package notice

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/marquee/cache"
	"example.com/marquee/internal/response"
	"example.com/marquee/models"
)

// byViewsTTL is how far the order by views can lag. Views do not pass through the change feed.
const byViewsTTL = 15 * time.Second

func (r *Reader) loadDetail(ctx context.Context, id int64) (cache.Item[*page], error) {
	n, err := r.DB.Notice(ctx, id)
	if errors.Is(err, models.ErrNotFound) {
		return cache.Item[*page]{Missing: true}, nil
	} else if err != nil {
		return cache.Item[*page]{}, err
	}
	state, until := stateOf(n, r.Feed.Now())
	if state != models.StateLive {
		return cache.Item[*page]{Missing: true, Until: until}, nil
	}
	heading := headingOf(n)
	only, err := itemOf(heading, Notice{Heading: heading, Content: contentOf(n)})
	return cache.Item[*page]{Value: &page{layout: layout{Items: []item{only}}}, Until: until}, err
}

func (r *Reader) loadList(ctx context.Context, query ListQuery) (loaded cache.Item[*page], err error) {
	now := r.Feed.Now()
	if loaded.Until, err = r.DB.NextScheduledChange(ctx, now); err != nil {
		return loaded, err
	}
	loaded.Value = &page{}
	if query.ofCategories {
		loaded.Value.layout, err = r.categoriesLayout(ctx, query.Page, now)
	} else {
		loaded.Value.layout, err = r.listLayout(ctx, query, now)
	}
	if query.ByViews {
		loaded.TTL = min(r.TTL, byViewsTTL)
	}
	return loaded, err
}

func (r *Reader) listLayout(ctx context.Context, query ListQuery, now time.Time) (layout, error) {
	order := models.ByLatest
	if query.ByViews {
		order = models.ByViews
	}
	filter := models.NoticeFilter{State: models.StateLive, Category: query.Category, Now: now}
	rows, total, err := listPage(ctx, r.DB, filter, order, query.Page)
	if err != nil {
		return layout{}, err
	}
	empty, err := response.Marshal(response.List[Summary]{Total: total, Page: query.Page})
	if err != nil {
		return layout{}, err
	}
	gap := bytes.IndexByte(empty, ']')
	l := layout{Head: string(empty[:gap]), Items: make([]item, len(rows)), Tail: string(empty[gap:]), ByViews: query.ByViews}
	for i, n := range rows {
		heading := headingOf(n)
		if l.Items[i], err = itemOf(heading, Summary{Heading: heading}); err != nil {
			return layout{}, err
		}
	}
	return l, nil
}

func (r *Reader) categoriesLayout(ctx context.Context, page response.Page, now time.Time) (layout, error) {
	rows, err := r.DB.Categories(ctx, now)
	if err != nil {
		return layout{}, err
	}
	// Sorted here, because the two databases collate names differently.
	slices.SortFunc(rows, func(a, b models.Category) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	list := response.List[Category]{Total: len(rows), Page: page}
	for _, row := range rows[min(page.Offset(), len(rows)):min(page.Offset()+page.Size, len(rows))] {
		list.Items = append(list.Items, Category(row))
	}
	data, err := response.Marshal(list)
	return layout{Head: string(data)}, err
}

func listPage(ctx context.Context, db *models.DB, filter models.NoticeFilter, order models.Order, page response.Page) ([]models.Notice, int, error) {
	total, err := db.CountNotices(ctx, filter)
	if err != nil || page.Offset() >= total {
		return nil, total, err
	}
	rows, err := db.ListNotices(ctx, filter, order, page.Offset(), page.Size)
	return rows, total, err
}
