package store

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A model is the rules of leasing, over a plain list.
type model struct {
	pool    []*slot
	sellers map[string]bool
}

type slot struct {
	number       number.Number
	kind         lookup.Kind
	user, holder string    // the holder is the item, or for tracking the user
	until        time.Time // zero if it was never leased
}

func (m *model) held(kind lookup.Kind, holder string) *slot {
	for _, s := range m.pool {
		if s.kind == kind && s.holder == holder && s.until.After(time.Now()) {
			return s
		}
	}
	return &slot{}
}

// lease returns 0 for a refusal.
func (m *model) lease(kind lookup.Kind, user, holder string, until time.Time) number.Number {
	s := m.held(kind, holder)
	if !m.sellers[user] || s.number != 0 && s.user != user {
		return 0
	}
	if s.number == 0 {
		ofKind := slices.DeleteFunc(slices.Clone(m.pool), func(s *slot) bool { return s.kind != kind })
		s = slices.MinFunc(ofKind, func(a, b *slot) int { return cmp.Or(a.until.Compare(b.until), cmp.Compare(a.number, b.number)) })
		if s.until.After(time.Now().Add(-time.Hour)) {
			return 0
		}
	}
	if s.user, s.holder = user, holder; until.After(s.until) {
		s.until = until
	}
	return s.number
}

func (m *model) erase(user string) {
	delete(m.sellers, user)
	for _, s := range m.pool {
		if s.user == user && s.until.After(time.Now()) {
			s.until = time.Now()
		}
	}
}

// A trial does the same to a store and to the model.
type trial struct {
	*Store
	model
	open           opener
	backup, copied []byte
	saved          map[string]bool // the sellers who would come back with either
}

var (
	users = []string{"1", "11", "2"}
	items = []string{"a", "ab", "b", "c"}
	user  = rapid.SampledFrom(users)
	item  = rapid.SampledFrom(items)
)

func (r *trial) expectLease(t *rapid.T, terms Terms, want number.Number) {
	terms.NeedsLine = true
	if l, err := r.Lease(terms); isRefusal(t, err) != (want == 0) || err == nil && l.Number != want {
		t.Fatalf("got %d, %v; want %d", l.Number, err, want)
	}
}

func (r *trial) actions() map[string]func(*rapid.T) {
	actions := map[string]func(*rapid.T){
		"": r.check,
		"put": func(t *rapid.T) {
			u := user.Draw(t, "user")
			r.sellers[u] = true
			must(t, r.PutLine(Line{User: u, Phone: realNumber}))
		},
		"erase": func(t *rapid.T) {
			u := user.Draw(t, "user")
			r.erase(u)
			delete(r.saved, u)
			must(t, r.Erase(u))
		},
		"track": func(t *rapid.T) {
			u := user.Draw(t, "user")
			r.expectLease(t, Terms{Kind: lookup.Tracking, User: u}, r.lease(lookup.Tracking, u, u, time.Now().AddDate(99, 0, 0)))
		},
		"hide": func(t *rapid.T) {
			u, i, until := user.Draw(t, "user"), item.Draw(t, "item"), time.Now().Add(time.Duration(rapid.IntRange(1, 6).Draw(t, "halves"))*time.Hour/2)
			r.expectLease(t, Terms{Kind: lookup.Anonymous, User: u, Item: i, Until: MillisOf(until)}, r.lease(lookup.Anonymous, u, i, until))
		},
		"release": func(t *rapid.T) {
			u, i := user.Draw(t, "user"), item.Draw(t, "item")
			r.held(lookup.Tracking, u).until, r.held(lookup.Anonymous, i).until = time.Now(), time.Now()
			must(t, cmp.Or(r.ReleaseTracking(u, ""), r.ReleaseItem(i)))
		},
		"wait": func(*rapid.T) { time.Sleep(time.Hour / 2) },
		"restart": func(t *rapid.T) {
			must(t, r.Close())
			r.Store = r.open(t, r.Options)
		},
	}
	if r.HasFile() {
		actions["back up"] = r.backUp
		actions["restore"] = func(t *rapid.T) {
			r.whileStopped(t, func() error {
				_, err := Restore(r.Options, bytes.NewReader(r.backup), RestoreOptions{Replace: true}, func(int) {})
				return err
			})
		}
		// This is also what a power cut leaves, between the ledger's sync and the file's.
		actions["put an old file back"] = func(t *rapid.T) {
			r.whileStopped(t, func() error { return os.WriteFile(r.path(), r.copied, 0o600) })
		}
	}
	return actions
}

func (r *trial) backUp(t *rapid.T) {
	var backup bytes.Buffer
	must(t, r.backend.(*File).Backup(&backup))
	copied, err := os.ReadFile(r.path())
	must(t, err)
	r.backup, r.copied, r.saved = backup.Bytes(), copied, maps.Clone(r.sellers)
}

func (r *trial) whileStopped(t *rapid.T, f func() error) {
	must(t, r.Close())
	must(t, f())
	r.Store, r.sellers = r.open(t, r.Options), maps.Clone(r.saved)
}

func (m *model) count(kind lookup.Kind) PoolCounts {
	counts := PoolCounts{}
	for _, s := range m.pool {
		switch {
		case s.kind != kind:
		case s.until.After(time.Now()):
			counts[Leased]++
		case s.until.After(time.Now().Add(-time.Hour)):
			counts[Cooling]++
		default:
			counts[Free]++
		}
	}
	return counts
}

func (r *trial) check(t *rapid.T) {
	for _, kind := range []lookup.Kind{lookup.Tracking, lookup.Anonymous} {
		if got, err := r.Count(context.Background(), kind); err != nil || !maps.Equal(got, r.count(kind)) {
			t.Fatalf("the %v pool has %v, %v; want %v", kind, got, err, r.count(kind))
		}
	}
	for _, u := range users {
		if (r.numberOf(t, lookup.Real, u) != 0) != r.sellers[u] || r.numberOf(t, lookup.Tracking, u) != r.held(lookup.Tracking, u).number {
			t.Fatalf("seller %s differs", u)
		}
	}
	for _, i := range items {
		if got, want := r.numberOf(t, lookup.Anonymous, i), r.held(lookup.Anonymous, i).number; got != want {
			t.Fatalf("item %s has %d, want %d", i, got, want)
		}
	}
}

func TestItAgreesWithAModel(t *testing.T) { eachStore(t, testModel) }

func testModel(t *testing.T, newStore func() opener) {
	rapid.Check(t, func(rt *rapid.T) {
		dir := t.TempDir()
		rapid.SyncTest(rt, func(t *rapid.T) {
			r := &trial{open: newStore(), model: model{sellers: map[string]bool{}}}
			r.Store = r.open(t, optionsFor(t, dir))
			defer func() { _ = r.Close() }()
			for i, kind := range []lookup.Kind{lookup.Tracking, lookup.Tracking, lookup.Anonymous, lookup.Anonymous, lookup.Anonymous} {
				r.pool = append(r.pool, &slot{number: poolNumber + number.Number(i), kind: kind})
				_, err := r.AddToPool(kind, []number.Number{r.pool[i].number})
				must(t, err)
			}
			for _, u := range users {
				r.sellers[u] = true
				must(t, r.PutLine(Line{User: u, Phone: realNumber}))
			}
			if r.HasFile() {
				r.backUp(t)
			}
			t.Repeat(r.actions())
		})
	})
}
