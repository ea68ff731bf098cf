package lookup

import (
	"encoding/binary"
	"io"
)

// Save writes a snapshot of the cache, in the clear: the generations, as 32 bits
// each, and then the cache's own.
func (r *Resolver) Save(w io.Writer) error {
	counts := make([]uint32, len(r.generations))
	for i := range counts {
		counts[i] = r.generations[i].Load()
	}
	r.dropWhere(r.isOutOfReach) // it may be an erased seller's
	if err := binary.Write(w, binary.LittleEndian, counts); err != nil {
		return err
	}
	return r.cache.Save(w)
}

// Restore reads a snapshot, before the resolver is in use. It leaves out absences,
// and the numbers of local sources, whose changes meanwhile went unannounced.
func (r *Resolver) Restore(from io.Reader) (entries int, err error) {
	counts := make([]uint32, len(r.generations))
	if err := binary.Read(from, binary.LittleEndian, counts); err != nil {
		return 0, err
	}
	if err := r.cache.Restore(from); err != nil {
		return 0, err
	}
	for i, count := range counts {
		r.generations[i].Store(count)
	}
	r.dropWhere(func(key ref, e entry) bool { return r.Local[key.kind()] || !e.has() || r.isOutOfReach(key, e) })
	return r.cache.Len(), nil
}

func (r *Resolver) isOutOfReach(key ref, e entry) bool {
	return key.kind() != Anonymous && e.stamp != 0 && !r.generations.isCurrent(generation(e.stamp))
}

func (r *Resolver) dropWhere(unwanted func(ref, entry) bool) {
	for key, e := range r.cache.All() {
		if unwanted(key, e) {
			r.cache.Delete(key)
		}
	}
}
