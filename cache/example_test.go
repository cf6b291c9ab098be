package cache_test

import (
	"context"
	"fmt"

	"example.com/marquee/cache"
)

func Example() {
	prices := map[string]int{"tea": 3}
	c := cache.New(cache.Options[string, int]{
		Load: func(_ context.Context, product string) (cache.Item[int], error) {
			price, sold := prices[product]
			return cache.Item[int]{Value: price, Missing: !sold}, nil
		},
		Name: func(product string) string { return "price:" + product },
		Size: func(int) int { return 8 },
	})
	defer c.Close()
	show := func(product string, version int64) {
		price, source, err := c.Get(context.Background(), product, cache.Version{N: version})
		fmt.Println(price, source == cache.Memory, err)
	}

	show("tea", 1)
	show("tea", 1)
	prices["tea"] = 4 // a write, which raises the version
	show("tea", 2)
	show("coffee", 2)
	// Output:
	// 3 false <nil>
	// 3 true <nil>
	// 4 false <nil>
	// 0 false cache: not found
}
