package lookup

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/cache"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// Options say where a [Resolver] finds numbers, and how it keeps them.
type Options struct {
	Region  number.Region
	Sources [Real + 1]Source // by kind
	// Local marks the kinds whose sources are quick, and whose every change is
	// followed by a Drop.
	Local [Real + 1]bool
	// Roster is nil if the tracking source must be asked about every seller.
	Roster *Roster

	MaxEntries int // that it has room for; 0 keeps nothing
	TTL        time.Duration
	Log        *slog.Logger
}

// A Resolver is safe for concurrent use.
type Resolver struct {
	Options
	cache       *cache.Cache[ref, entry]
	generations generations
	// The cache's own counts have each miss twice: as it is read, and as it is loaded.
	hits, misses atomic.Uint64
}

// New returns a resolver with an empty cache.
func New(o Options) (*Resolver, error) {
	// A cache may evict from nine tenths full. One that keeps nothing still has
	// callers share their fetches.
	c, err := cache.New[ref, entry](cache.Options{MaxEntries: o.MaxEntries + o.MaxEntries/9 + 1, TTL: o.TTL, Jitter: 0.1})
	return &Resolver{Options: o, cache: c}, err
}

// An Item is a listing whose number is asked for.
type Item struct {
	ID, User, Label []byte
	MayBeAnonymous  bool // its category is one of those that may

	Outcome Outcome
	Phone   *Phone // if one is shown; it lasts until the batch is used again

	seller  ref
	tracked tracked
	slots   [Real + 1]int32 // by kind: where in the batch its entry is, or 0
}

// A Batch is the memory in which items are resolved. The zero Batch is ready;
// reuse one to avoid allocating.
type Batch struct {
	Items []Item

	// These go together, by slot. Slot 0 is an entry with no number.
	refs    []ref
	entries []entry
	found   []bool
}

// Resolve sets the outcome of each item, and reports whether the cache had all. If
// so, it allocates nothing.
func (r *Resolver) Resolve(ctx context.Context, b *Batch) (cached bool) {
	for i := range b.Items {
		b.Items[i].seller = refOf(Tracking, b.Items[i].User)
	}
	r.Roster.mark(b.Items)

	b.refs = append(b.refs[:0], ref{})
	for i := range b.Items {
		r.plan(b, &b.Items[i])
	}
	if cached = r.readCache(b); !cached {
		r.fetchMisses(ctx, b)
	}
	for i := range b.Items {
		b.decide(&b.Items[i])
	}
	return cached
}

// plan gives a slot to each number that the item's outcome may depend on.
func (r *Resolver) plan(b *Batch, item *Item) {
	item.slots = [Real + 1]int32{}
	if item.tracked == trackedUnknown {
		return
	}
	if item.tracked != trackedNo {
		item.slots[Tracking] = b.add(r.sellerRef(Tracking, item))
	}
	// Under a tracking number, the lease matters only if it is another seller's,
	// which only a local source can tell.
	if item.MayBeAnonymous && (item.tracked != trackedYes || r.Local[Anonymous]) {
		item.slots[Anonymous] = b.add(refOf(Anonymous, item.ID))
	}
	if item.tracked != trackedYes {
		item.slots[Real] = b.add(r.sellerRef(Real, item))
	}
}

func (b *Batch) add(r ref) (slot int32) {
	b.refs = append(b.refs, r)
	return int32(len(b.refs) - 1)
}

func (r *Resolver) sellerRef(kind Kind, item *Item) ref {
	if len(item.Label) == 0 {
		return item.seller.as(kind)
	}
	return labelledRef(kind, item.User, item.Label, r.generations.of(&item.seller))
}

// readCache reports whether it found every entry.
func (r *Resolver) readCache(b *Batch) bool {
	n := len(b.refs)
	if len(b.entries) < n {
		b.entries, b.found = make([]entry, cap(b.refs)), make([]bool, cap(b.refs))
		b.found[0] = true
	}
	hits := r.cache.GetMany(b.refs[1:], b.entries[1:n], b.found[1:n])
	if r.hits.Add(uint64(hits)); hits < n-1 {
		r.misses.Add(uint64(n - 1 - hits))
	}
	return hits == n-1
}

// decide is the rule itself. A real number shows only if every kind that comes
// before it is known to be absent.
func (b *Batch) decide(item *Item) {
	item.Outcome, item.Phone = Unavailable, nil
	lease := &b.entries[item.slots[Anonymous]]
	if item.tracked == trackedUnknown || lease.stamp != 0 && lease.stamp != item.seller.hash() {
		return
	}
	for kind := Tracking; kind <= Real; kind++ {
		switch e := &b.entries[item.slots[kind]]; {
		case e.has():
			item.Outcome, item.Phone = Outcome(kind), &e.Phone
			return
		case e.Number == faulty || kind == Tracking && item.tracked == trackedYes:
			return
		}
	}
	item.Outcome = NoPhone
}

// RealNumber returns a seller's own number, whatever protects it. Its outcome is
// [Real], [NoPhone] or [Unavailable].
func (r *Resolver) RealNumber(ctx context.Context, user, label string) (Phone, Outcome) {
	b := Batch{Items: []Item{{User: []byte(user), Label: []byte(label), seller: refOf(Tracking, []byte(user))}}, refs: []ref{{}}}
	item := &b.Items[0]
	if r.plan(&b, item); !r.readCache(&b) {
		r.fetchMisses(ctx, &b)
	}
	b.decide(item)
	return b.entries[item.slots[Real]].Phone, item.Outcome
}

// CachedReal returns those of the numbers that the cache has as some seller's own. It
// goes through the whole cache.
func (r *Resolver) CachedReal(numbers []number.Number) map[number.Number]bool {
	found := make(map[number.Number]bool, len(numbers))
	for _, n := range numbers {
		found[n] = false
	}
	for key, e := range r.cache.All() {
		if _, asked := found[e.Number]; asked && key.kind() == Real && !r.isOutOfReach(key, e) {
			found[e.Number] = true
		}
	}
	return found
}

// DropSeller forgets a seller's real and tracking numbers, and any fetch of them
// that is under way.
func (r *Resolver) DropSeller(user string) {
	seller := refOf(Tracking, []byte(user))
	r.generations.raise(&seller)
	r.cache.Delete(seller)
	r.cache.Delete(seller.as(Real))
}

// DropItem forgets an item's anonymous number, or that it has none.
func (r *Resolver) DropItem(item string) { r.cache.Delete(refOf(Anonymous, []byte(item))) }

// SetTracked is for a store to call. It does nothing if tracking numbers come from elsewhere.
func (r *Resolver) SetTracked(user string, on bool) {
	if r.Local[Tracking] {
		r.Roster.Set(user, on)
	}
}

// SetRoster is SetTracked for all sellers at once.
func (r *Resolver) SetRoster(tracked []string) {
	if r.Local[Tracking] {
		next := NewRoster()
		for _, user := range tracked {
			next.Set(user, true)
		}
		r.Roster.Replace(next)
	}
}

// DropAll forgets every number, and the fetches under way.
func (r *Resolver) DropAll() { r.cache.Clear() }

// Stats returns the cache's counts.
func (r *Resolver) Stats() cache.Stats {
	stats := r.cache.Stats()
	stats.Hits, stats.Misses = r.hits.Load(), r.misses.Load()
	return stats
}

// Close frees the cache, and cancels the fetches under way.
func (r *Resolver) Close() { r.cache.Close() }
