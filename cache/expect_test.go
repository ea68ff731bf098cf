package cache

import (
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("the error is %v, want %v", err, want)
	}
}

func wantMessage(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

// wantValue takes 0 for a miss.
func wantValue(t testing.TB, c subject, key int, want stamp) {
	t.Helper()
	if got, _ := c.get(key); got != want {
		t.Errorf("key %d has %d, want %d", key, got, want)
	}
}

func wantContents(t testing.TB, c subject, want map[int]stamp) {
	t.Helper()
	if got := maps.Collect(c.all); !maps.Equal(got, want) {
		t.Fatalf("the cache has other entries than it should: %d, against %d", len(got), len(want))
	}
}

// fill sets the keys from 0 up to n, and returns what it set.
func fill(c subject, n int) map[int]stamp {
	entries := make(map[int]stamp, n)
	for key := range n {
		entries[key] = stamp(key + 1)
		c.set(key, entries[key])
	}
	return entries
}

// thrown returns what f panics with.
func thrown(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// scaled cuts a number of rounds down for the race detector, and for -short.
func scaled(n int) int {
	if raceDetector || testing.Short() {
		return max(n/10, 1)
	}
	return n
}
