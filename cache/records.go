package cache

import "iter"

// A recorder gives the bytes of a slot's entry, which last while its lock is held.
type recorder interface {
	recordOf(*shard, slot) []byte
}

// records yields a copy of each live entry, and its lease.
// It copies a shard at a time, which holds up only that shard's writers,
// and yields with no lock held. A record lasts until the next.
func (c *core) records(r recorder) iter.Seq2[[]byte, lease] {
	return func(yield func([]byte, lease) bool) {
		type item struct {
			end   int
			lease lease
		}
		var copies []byte
		var items []item
		for i := range c.shards {
			s := &c.shards[i]
			copies, items = copies[:0], items[:0]
			s.mu.Lock()
			for at := range s.live {
				copies = append(copies, r.recordOf(s, at)...)
				items = append(items, item{len(copies), at.lease()})
			}
			s.mu.Unlock()

			start := 0
			for _, item := range items {
				if !yield(copies[start:item.end:item.end], item.lease) {
					return
				}
				start = item.end
			}
		}
	}
}
