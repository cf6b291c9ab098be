package handlers_test

import (
	"net/url"
	"testing"

	"golang.org/x/text/unicode/norm"

	"example.com/marquee/internal/testenv"
)

func TestSearchSeesThroughParticlesSpacingAndComposition(t *testing.T) {
	s := newSite(t)
	s.Create(fields{"title": "하나", "body": "**환불**은 서버 점검 뒤에", "category": "가"})
	s.Create(fields{"title": "둘", "body": "환불 그리고 서버점검", "category": "나"})
	s.Create(fields{"title": "<img src=x> Refunds", "body": "1 < 2"})
	for _, q := range []string{"환불", "환불은", "서버점검", "서버 점검", norm.NFD.String("서버 점검")} {
		testenv.Equal(t, q, s.Search(q).Int("total"), 2)
	}
	testenv.Equal(t, "in a category", s.Get("/search?q=환불&category=가").Each("snippet_html"), "<mark>환불</mark>은 서버 점검 뒤에")
	english := s.Search("refunded")
	testenv.Equal(t, "escaped", english.Each("title_html")+english.Each("snippet_html"), "&lt;img src=x&gt; <mark>Refunds</mark>1 &lt; 2")
	testenv.Equal(t, "no match", s.Search("배송").Body, `{"items":[],"total":0,"page":1,"per_page":20}`)
}

func TestOnlySearchesThatPeopleMeantBecomePopular(t *testing.T) {
	const app = "https://app.example.com"
	s := newSite(t, "http.cors_origins", app)
	id := s.Create(fields{"title": "서버 점검 last"})
	path := "/search?q=" + url.QueryEscape("서버 점검")

	s.From(1).Do("HEAD", path, nil)
	s.From(2).Do("GET", path+"&track=false", nil)
	s.From(3).Do("GET", path+"&page=2", nil)
	for i, headers := range [][]string{
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-origin", "Sec-Fetch-Dest", "image"},
		{"Accept", "image/webp,*/*"}, {"Origin", "https://other.example"}, {"Referer", "http://other.example/page"},
	} {
		s.From(10+i).With(headers...).Do("GET", path, nil).Want(200)
	}

	s.From(20).Do("GET", path, nil)
	s.From(20).Do("GET", path, nil)
	s.From(21).Search(norm.NFD.String("서버 점검"))
	s.From(22).With("Referer", s.URL+"/docs").Do("GET", path, nil)
	fromApp := s.From(23).With("Sec-Fetch-Site", "cross-site", "Origin", app).Do("GET", path, nil)
	testenv.Equal(t, "the allowed origin", fromApp.Header.Get("Access-Control-Allow-Origin"), app)
	s.Search("last")

	testenv.Eventually(t, "both terms are ranked", func() bool { return s.Get("/search/popular").Each("term") == "서버 점검|last" })
	testenv.Equal(t, "searchers", s.Get("/search/popular?window=1h&limit=1").Each("searchers"), "4")

	s.Edit(id, fields{"status": "draft"}).Want(200)
	testenv.Equal(t, "once the notice is gone", s.Get("/search/popular").Each("term"), "")
}
