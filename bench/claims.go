package main

import (
	"fmt"
	"log"
	"net/http"

	"example.com/marquee/internal/apikey"
	"example.com/marquee/internal/drop"
	"example.com/marquee/internal/rig"
)

const claimConnections = 256

// claims measures durable claims on one drop beside the textbook design, and refusals once it is sold out.
func (b *bench) claims() error {
	if !b.only.MatchString("Claims") {
		return nil
	}
	log.Print("measuring: Claims")
	tokens, err := b.externalPeople(min(10_000, b.count))
	if err != nil {
		return err
	}
	key, err := b.newKey("drops")
	if err != nil {
		return err
	}
	var sale drop.StaffDrop
	// Each run has a drop of its own, which must have exactly the claims that were answered.
	onNewDrop := func(terms string, count int, request func(i int) string) trial {
		l := load{connections: claimConnections}
		l.before = func(l *load) error {
			_, err := b.call(http.MethodPost, api+"/admin/drops", key, `{"name":"bench","quantity":10000000,`+terms+`}`, &sale)
			for i := range count {
				l.requests = append(l.requests, request(i))
			}
			return err
		}
		l.after = func(requests int) error {
			_, err := b.call(http.MethodGet, fmt.Sprint(api, "/admin/drops/", sale.ID), key, "", &sale)
			if err == nil && (int(sale.Claims) < requests || int(sale.Claims) > requests+claimConnections) {
				err = fmt.Errorf("the run is void: %d claims for %d answers", sale.Claims, requests)
			}
			return err
		}
		return trial{b.marquee, l}
	}
	byPerson := func(i int) string { return fmt.Sprintf("POST %s/drops/%d/claims\t%s\t{}", api, sale.ID, tokens[i]) }
	trials := []trial{
		onNewDrop(`"kind":"stock","per_user":1000`, len(tokens), byPerson),
		onNewDrop(`"kind":"coupon"`, 80_000*int(b.duration.Seconds()), func(i int) string {
			return fmt.Sprintf("POST %s/admin/drops/%d/claims\t%s\t{\"subject\":\"%d\"}", api, sale.ID, key, i)
		}),
	}
	if !b.embedded {
		textbook, err := b.startTextbookShop()
		if err != nil {
			return err
		}
		l := asEach(tokens, "POST "+api+"/drops/1/claims")
		l.connections = claimConnections
		trials = append(trials, trial{textbook, l})
	}
	medians, _, err := b.alternate(trials...)
	if err != nil {
		return err
	}
	printHeading("Claims", "Work | "+sampleHeading+" | Ratio | Target", 1)
	for i, name := range []string{fmt.Sprintf("Stock, for %d people", len(tokens)), "Coupons, by the shop's backend"} {
		if fmt.Printf("| %s | %v | ", name, medians[i]); b.embedded {
			fmt.Println("| |")
		} else {
			fmt.Printf("%.1f× | 25×, p99 25 ms |\n", medians[i].rate/medians[2].rate)
		}
	}
	if !b.embedded {
		fmt.Printf("| Textbook | %v | | |\n", medians[2])
	}
	return b.soldOut(tokens, key)
}

func (b *bench) soldOut(tokens []string, key string) error {
	var sale drop.StaffDrop
	_, err := b.call(http.MethodPost, api+"/admin/drops", key, `{"name":"bench","kind":"coupon","quantity":1000}`, &sale)
	for i := 0; i < int(sale.Quantity) && err == nil; i++ {
		_, err = b.call(http.MethodPost, fmt.Sprintf("%s/admin/drops/%d/claims", api, sale.ID), key, fmt.Sprintf(`{"subject":"%d"}`, i), nil)
	}
	if err != nil {
		return err
	}
	id, err := b.noticeOfSize(2000)
	if err != nil {
		return err
	}
	tokens = tokens[:min(len(tokens), signedInPeople)]
	late := asEach(tokens, fmt.Sprintf("POST %s/drops/%d/claims", api, sale.ID))
	for i := range late.requests {
		late.requests[i] += "\t{}"
	}
	late.refused = true
	medians, _, err := b.alternate(trial{b.marquee, late}, trial{b.marquee, asEach(tokens, "GET "+noticePath(id))})
	if err == nil {
		fmt.Printf("| Sold out | %v | %.2f× | 0.8× |\n| A cached notice, signed in | %v | | |\n", medians[0], medians[0].rate/medians[1].rate, medians[1])
	}
	return err
}

func (b *bench) startTextbookShop() (target, error) {
	addr := rig.FreeAddr()
	command := serverCore.Command(b.path("baseline"), "-redis", b.redisURL, "-database", b.databaseURL, "-addr", addr)
	process, err := b.keep(rig.Start(command, b.dir, rig.Answering("http://"+addr+"/readyz")))
	return target{"Textbook", "http://" + addr, process}, err
}

func (b *bench) newKey(scope string) (string, error) {
	var key apikey.NewKey
	_, err := b.call(http.MethodPost, api+"/admin/keys", b.token, `{"name":"bench","scopes":["`+scope+`"]}`, &key)
	return key.Secret, err
}
