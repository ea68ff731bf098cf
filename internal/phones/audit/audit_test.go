package audit

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	m.Run()
}

const day = 24 * time.Hour

func open(t rapid.TB, maxBytes int64) *Trail {
	trail, err := Open(crashfs.New(), "audit", Options{MaxBytes: maxBytes, Kept: 90 * day, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return trail
}

func write(t rapid.TB, trail *Trail, viewer string, sellers ...string) {
	var r Record
	r.Begin(Reveal, "shop", []byte(viewer))
	for _, seller := range sellers {
		r.Add(lookup.Outcome(lookup.Real), []byte(seller), []byte("1"))
	}
	if err := trail.Write(r, true); err != nil {
		t.Fatal(err)
	}
}

// found goes through every page, and returns VIEWER>SELLER for each entry.
func found(t rapid.TB, trail *Trail, q Query) (all []string) {
	for {
		page, err := trail.Search(context.Background(), q)
		if err != nil || len(page.Entries) > q.Limit {
			t.Fatal(page, err)
		}
		for _, e := range page.Entries {
			all = append(all, e.Viewer+">"+e.User)
		}
		if q.From = page.Next; q.From == (Cursor{}) {
			return all
		}
	}
}

func TestSearchAgreesWithAList(t *testing.T) {
	id := rapid.SampledFrom([]string{"1", "11", "2"})
	rapid.Check(t, func(t *rapid.T) {
		trail := open(t, 1<<20)
		defer trail.Close()
		filter := rapid.OneOf(rapid.Just(""), id)
		q := Query{User: filter.Draw(t, "user"), Viewer: filter.Draw(t, "viewer"), Limit: rapid.IntRange(1, 4).Draw(t, "limit")}
		var want []string
		for range 5 {
			viewer, sellers := id.Draw(t, "viewer"), rapid.SliceOfN(id, 1, 5).Draw(t, "sellers")
			write(t, trail, viewer, sellers...)
			for _, seller := range sellers {
				if (q.User == "" || q.User == seller) && (q.Viewer == "" || q.Viewer == viewer) {
					want = append(want, viewer+">"+seller)
				}
			}
		}
		if got := found(t, trail, q); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestItIsKeptForItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trail, err := Open(crashfs.New(), "audit", Options{MaxBytes: 1 << 20, Kept: day, Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		defer trail.Close()
		write(t, trail, "old", "1")
		time.Sleep(day - time.Minute)
		write(t, trail, "new", "1")
		if got := found(t, trail, Query{Limit: 9}); len(got) != 2 {
			t.Errorf("within its time, the trail has %v", got)
		}
		time.Sleep(day / 2)
		if got := found(t, trail, Query{Limit: 9}); !slices.Equal(got, []string{"new>1"}) {
			t.Errorf("after its time, the trail has %v", got)
		}
	})
}

func TestItIsBounded(t *testing.T) {
	trail := open(t, 1<<20)
	defer trail.Close()
	for i := range 300 {
		write(t, trail, strconv.Itoa(i), slices.Repeat([]string{"a-seller-with-a-long-id"}, 500)...)
	}
	if stats := trail.Stats(); stats.Bytes > 1<<20 || stats.Dropped == 0 || len(found(t, trail, Query{Viewer: "299", Limit: 500})) != 500 {
		t.Errorf("got %+v", stats)
	}
}

// versionOne is a record as the first release writes it.
const versionOne = "\x01\x02\x04shop\x01v\x02\x0242\x017\x06\x0243\x018"

func TestVersionOneReads(t *testing.T) {
	s := search{Query: Query{Limit: 9}}
	s.read(journal.Record{Payload: []byte(versionOne)})
	want := []Entry{
		{Via: "ticket", Token: "shop", Viewer: "v", User: "42", Item: "7", Kind: "anonymous"},
		{Via: "ticket", Token: "shop", Viewer: "v", User: "43", Item: "8", Error: "quota"},
	}
	if !slices.Equal(s.Entries, want) || s.Damaged != 0 {
		t.Errorf("got %+v", s.Page)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(versionOne))
	f.Fuzz(func(t *testing.T, payload []byte) {
		s := search{Query: Query{Limit: len(payload)}}
		if s.read(journal.Record{Payload: payload}); 3*len(s.Entries) > len(payload) {
			t.Errorf("%d bytes hold %d entries", len(payload), len(s.Entries))
		}
	})
}
