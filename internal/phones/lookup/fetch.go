package lookup

import (
	"context"
	"sync"
	"time"
)

// maxDoubt is how long it is believed that a key has no number, counted from the
// asking, when a change would go unannounced.
const maxDoubt = 5 * time.Second

// misses are the entries of one kind that a batch needs, and the cache lacks.
type misses struct {
	slots []int32
	refs  []ref
	asks  map[ref]ask
}

type ask struct {
	Key
	generation generation // if it has a label
}

// fetchMisses asks the sources side by side, and leaves a faulty entry for each
// number that it cannot get. It passes over those that a cached number outranks.
func (r *Resolver) fetchMisses(ctx context.Context, b *Batch) {
	var byKind [Real + 1]misses
	for i := range b.Items {
		item, outranked := &b.Items[i], false
		for kind := Tracking; kind <= Real; kind++ {
			slot := item.slots[kind]
			if !b.found[slot] && (!outranked || kind == Anonymous && r.Local[kind]) {
				r.addMiss(&byKind[kind], b, item, kind)
			}
			outranked = outranked || b.entries[slot].has()
		}
	}
	var group sync.WaitGroup
	for kind, m := range byKind {
		if len(m.refs) > 0 {
			group.Go(func() { r.load(ctx, b, Kind(kind), m) })
		}
	}
	group.Wait()
}

func (r *Resolver) addMiss(m *misses, b *Batch, item *Item, kind Kind) {
	slot := item.slots[kind]
	key, a := b.refs[slot], ask{Key: Key{string(item.User), string(item.Label)}}
	if kind == Anonymous {
		a.Key = Key{ID: string(item.ID)}
	} else if a.Label != "" {
		a.generation = r.generations.of(&item.seller)
		key = labelledRef(kind, item.User, item.Label, a.generation)
	}
	if m.asks == nil {
		m.asks = map[ref]ask{}
	}
	m.slots, m.refs, m.asks[key] = append(m.slots, slot), append(m.refs, key), a
}

// load shares its fetch with every other batch that misses the same keys.
func (r *Resolver) load(ctx context.Context, b *Batch, kind Kind, m misses) {
	entries, errs := make([]entry, len(m.refs)), make([]error, len(m.refs))
	for _, slot := range m.slots {
		b.entries[slot] = entry{Phone: Phone{Number: faulty}}
	}
	defer func() { // nothing else would in this goroutine, and a damaged store can panic
		if v := recover(); v != nil {
			r.Log.Error("a source panicked", "kind", kind.String(), "error", v)
		}
	}()
	// Each source reports its own failures.
	_ = r.cache.LoadMany(ctx, m.refs, entries, errs, func(ctx context.Context, refs []ref) (map[ref]entry, error) {
		return r.fetch(ctx, kind, refs, m.asks)
	})
	for i, slot := range m.slots {
		if errs[i] == nil {
			b.entries[slot] = entries[i]
		}
	}
}

func (r *Resolver) fetch(ctx context.Context, kind Kind, refs []ref, asks map[ref]ask) (map[ref]entry, error) {
	keys := make([]Key, len(refs))
	for i, key := range refs {
		keys[i] = asks[key].Key
	}
	asked := time.Now()
	answers, err := r.Sources[kind].Fetch(ctx, keys)
	if err != nil {
		return nil, err
	}
	entries := make(map[ref]entry, len(refs))
	for i, answer := range answers {
		e := r.entryOf(answer, asks[refs[i]].generation)
		if answer.Faulty || !e.has() && !r.Local[kind] {
			answer.Until = asked.Add(maxDoubt)
		}
		if r.MaxEntries == 0 {
			r.cache.KeepFor(ctx, refs[i], 0)
		} else if !answer.Until.IsZero() && time.Until(answer.Until) < r.TTL {
			r.cache.KeepFor(ctx, refs[i], time.Until(answer.Until))
		}
		entries[refs[i]] = e
	}
	return entries, nil
}

func (r *Resolver) entryOf(answer Answer, g generation) entry {
	switch {
	case answer.Faulty:
		return entry{Phone: Phone{Number: faulty}}
	case answer.Number == 0:
		return entry{}
	}
	e := entry{Phone{answer.Number, r.Region.Display(answer.Number)}, uint64(g)}
	if answer.Seller != "" {
		e.stamp = new(refOf(Tracking, []byte(answer.Seller))).hash()
	}
	return e
}
