package store

import (
	"bytes"
	"cmp"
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
	return map[string]func(*rapid.T){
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
		"wait":    func(*rapid.T) { time.Sleep(time.Hour / 2) },
		"back up": r.backUp,
		"restore": func(t *rapid.T) {
			r.whileStopped(t, func() error {
				_, err := Restore(r.Options, bytes.NewReader(r.backup), RestoreOptions{Replace: true}, func(int) {})
				return err
			})
		},
		// This is also what a power cut leaves, between the ledger's sync and the file's.
		"put an old file back": func(t *rapid.T) {
			r.whileStopped(t, func() error { return os.WriteFile(r.path(), r.copied, 0o600) })
		},
	}
}

func (r *trial) backUp(t *rapid.T) {
	var backup bytes.Buffer
	must(t, r.Backup(&backup))
	copied, err := os.ReadFile(r.path())
	must(t, err)
	r.backup, r.copied, r.saved = backup.Bytes(), copied, maps.Clone(r.sellers)
}

func (r *trial) whileStopped(t *rapid.T, f func() error) {
	must(t, r.Close())
	must(t, f())
	r.Store, r.sellers = open(t, r.Options), maps.Clone(r.saved)
}

func (r *trial) check(t *rapid.T) {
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

func TestItAgreesWithAModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dir := t.TempDir()
		rapid.SyncTest(rt, func(t *rapid.T) {
			r := &trial{Store: open(t, optionsFor(t, dir)), model: model{sellers: map[string]bool{}}}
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
			r.backUp(t)
			t.Repeat(r.actions())
		})
	})
}
