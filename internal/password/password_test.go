package password

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestAHashMatchesOnlyItsPassword(t *testing.T) {
	h := NewHasher()
	hash, err := h.Hash(t.Context(), "password", "correct horse")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		password, hash string
		want           bool
	}{{"correct horse", hash, true}, {"Correct horse", hash, false}, {"", "", false}} {
		if got, err := h.Matches(t.Context(), c.password, c.hash); got != c.want || err != nil {
			t.Errorf("%q against %q: got %v, %v", c.password, c.hash, got, err)
		}
	}
}

func TestAFloodWaitsInAShortQueueAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHasher()
		for range cap(h.running) {
			h.running <- struct{}{} // hashes that never end
		}
		results := make(chan error, 1000)
		for range cap(results) {
			go func() {
				_, err := h.Matches(context.Background(), "x", "")
				results <- err
			}()
		}
		synctest.Wait()
		if refused := len(results); refused != cap(results)-maxWaiting {
			t.Errorf("%d were refused at once", refused)
		}
		for range cap(results) {
			if err := <-results; !errors.Is(err, ErrBusy) {
				t.Fatalf("got %v", err)
			}
		}
	})
}
