package leaderboard

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/marquee/cache"
	"example.com/marquee/internal/input"
	"example.com/marquee/internal/response"
	"example.com/marquee/models"
	"example.com/marquee/ranking"
)

const (
	// answerTTL leaves a load its share of the second that an answer may lag.
	answerTTL = 700 * time.Millisecond
	// MaxAround is the most neighbours on either side.
	MaxAround = 50
)

// An Entry is a member's place.
type Entry struct {
	Rank   int    `json:"rank"`
	Member string `json:"member"`
	Name   string `json:"name" doc:"Empty if none was given."`
	Score  int64  `json:"score"`
}

// InPeriod says which period an answer is of.
type InPeriod struct {
	Period string `json:"period,omitzero" doc:"The period's first day. Absent if the board never resets."`
}

// A Ranks is a page of a leaderboard.
type Ranks struct {
	response.List[Entry]
	InPeriod
}

// A Standing is one member's entry, and those around it.
type Standing struct {
	Entry
	InPeriod
	Neighbours []Entry `json:"neighbours" nullable:"false" doc:"Those above and below, in order, without the member."`
}

// A Query selects a page of a board, or with a Member their standing. Without a Board it selects a page of the boards.
type Query struct {
	Board  string
	Date   string // any day in the period, or empty for today
	Page   response.Page
	Member string
	Around int
}

// Read returns [Ranks], a [Standing] or a list of [Board], at most a second behind.
func (b *Boards) Read(ctx context.Context, q Query) (*response.Body, cache.Source, error) {
	depends := listRef
	if q.Board != "" {
		depends = ref(q.Board)
	}
	version, err := b.Feed.Version(ctx, depends)
	if err != nil {
		return nil, 0, err
	}
	body, source, err := b.answers.Get(ctx, q, version)
	if errors.Is(err, cache.ErrNotFound) {
		err = ErrNotFound
	}
	return body, source, err
}

func (b *Boards) load(ctx context.Context, q Query) (loaded cache.Item[*response.Body], err error) {
	answer, err := b.answer(ctx, q)
	if errors.Is(err, ErrNotFound) || errors.Is(err, models.ErrNotFound) {
		return cache.Item[*response.Body]{Missing: true}, nil
	} else if err == nil {
		loaded.Value, err = response.New(answer)
	}
	return loaded, err
}

func (b *Boards) answer(ctx context.Context, q Query) (any, error) {
	if q.Board == "" {
		return b.List(ctx, q.Page)
	}
	day := b.Feed.Now().In(b.Zone)
	if q.Date != "" {
		var err error
		if day, err = time.Parse(time.DateOnly, q.Date); err != nil {
			return nil, input.Invalid("period", "must be a date, such as 2026-03-02")
		}
	}
	if !wellFormedName.MatchString(q.Board) {
		return nil, ErrNotFound
	}
	board, err := b.Feed.DB.Leaderboard(ctx, q.Board)
	if err != nil {
		return nil, err
	}
	period := board.Rules.Period(day)
	if q.Member != "" {
		return b.standing(ctx, board, period, q.Member, q.Around)
	}
	scores := models.Scores{DB: b.Feed.DB, Board: board.ID, Period: period}
	slice, err := b.ranked(scores).Page(ctx, q.Page.Offset(), q.Page.Size)
	if err != nil {
		return nil, err
	}
	entries, err := named(ctx, board, scores, slice)
	return Ranks{response.List[Entry]{Items: entries, Total: slice.Total, Page: q.Page}, InPeriod{period}}, err
}

func (b *Boards) standing(ctx context.Context, board models.Leaderboard, period, member string, around int) (Standing, error) {
	if err := checkMember(member); err != nil {
		return Standing{}, err
	}
	scores := models.Scores{DB: b.Feed.DB, Board: board.ID, Period: period}
	slice, err := b.ranked(scores).Around(ctx, member, around)
	if errors.Is(err, ranking.ErrNotRanked) {
		return Standing{}, ErrNotFound
	} else if err != nil {
		return Standing{}, err
	}
	entries, err := named(ctx, board, scores, slice)
	at := slice.Index(member)
	own := entries[at]
	return Standing{own, InPeriod{period}, slices.Delete(entries, at, at+1)}, err
}

func named(ctx context.Context, board models.Leaderboard, scores models.Scores, slice ranking.Slice) ([]Entry, error) {
	members := make([]string, len(slice.Entries))
	for i, e := range slice.Entries {
		members[i] = e.Member
	}
	names, err := scores.Names(ctx, members)
	entries := make([]Entry, len(members))
	for i, e := range slice.Entries {
		entries[i] = Entry{Rank: slice.Offset + i + 1, Member: e.Member, Name: names[e.Member], Score: board.Rules.Merit(e.Score)}
	}
	return entries, err
}
