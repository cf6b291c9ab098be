package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/marquee/internal/notice"
	"example.com/marquee/internal/response"
)

const api = "/api/v1"

func noticePath(id int) string { return fmt.Sprint(api, "/notices/", id) }

// call sends one request to Marquee, decodes the answer if into is not nil, and returns its length.
func (b *bench) call(method, path, token, body string, into any) (int, error) {
	request, err := http.NewRequest(method, b.marquee.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	if answer.StatusCode >= http.StatusMultipleChoices {
		return 0, fmt.Errorf("%s %s: %s: %s", method, path, answer.Status, data)
	}
	if err == nil && into != nil {
		err = json.Unmarshal(data, into)
	}
	return len(data), err
}

func (b *bench) get(path string, into any) (int, error) {
	return b.call(http.MethodGet, path, "", "", into)
}

// noticeOfSize returns the id of the notice, among the first few hundred, whose JSON is nearest in size.
func (b *bench) noticeOfSize(size int) (int, error) {
	best, bestOff := 0, 1<<30
	for id := 1; id <= min(b.count, 500); id++ {
		length, err := b.get(noticePath(id), nil)
		if err != nil {
			return 0, err
		}
		if off := max(length-size, size-length); off < bestOff {
			best, bestOff = id, off
		}
	}
	return best, nil
}

// searches returns the paths of different searches for two neighbouring words of a title, for every title.
func (b *bench) searches() ([]string, error) {
	var paths []string
	met := map[string]bool{}
	for page := 1; page <= min(b.count, 30_000)/response.MaxPerPage; page++ {
		var list response.List[notice.Summary]
		if _, err := b.get(fmt.Sprintf("%s/notices?per_page=%d&page=%d", api, response.MaxPerPage, page), &list); err != nil {
			return nil, err
		}
		for _, n := range list.Items {
			if words := strings.Fields(n.Title); len(words) >= 2 {
				at := int(n.ID) % (len(words) - 1)
				if q := words[at] + " " + words[at+1]; !met[q] {
					paths, met[q] = append(paths, api+"/search?per_page=10&q="+url.QueryEscape(q)), true
				}
			}
		}
	}
	return paths, nil
}
