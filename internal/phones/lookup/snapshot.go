package lookup

import (
	"encoding/binary"
	"io"
)

// Save writes a snapshot of the cache, in the clear: the number of generations that
// have been raised, those, each in 64 bits, and then the cache's own snapshot.
func (r *Resolver) Save(w io.Writer) error {
	words := []generation{0}
	for i := range uint64(len(r.generations)) {
		if g := r.generations.at(i); uint32(g) > 0 {
			words = append(words, g)
		}
	}
	words[0] = generation(len(words) - 1)
	r.dropWhere(r.isOutOfReach) // it may be an erased seller's
	if err := binary.Write(w, binary.LittleEndian, words); err != nil {
		return err
	}
	return r.cache.Save(w)
}

// Restore reads a snapshot, before the resolver is in use. It leaves out what remote
// sources said was absent. It keeps what local ones said only if told to, by a caller
// who will announce every change since the snapshot began.
func (r *Resolver) Restore(from io.Reader, keepLocal bool) (entries int, err error) {
	var count uint64
	if err := binary.Read(from, binary.LittleEndian, &count); err != nil {
		return 0, err
	}
	raised := make([]generation, min(count, uint64(len(r.generations))))
	if err := binary.Read(from, binary.LittleEndian, raised); err != nil {
		return 0, err
	}
	if err := r.cache.Restore(from); err != nil {
		return 0, err
	}
	for _, g := range raised {
		r.generations[g.index()].Store(uint32(g))
	}
	r.dropWhere(func(key ref, e entry) bool {
		if r.Local[key.kind()] {
			return !keepLocal || e.Number == faulty || r.isOutOfReach(key, e)
		}
		return !e.has() || r.isOutOfReach(key, e)
	})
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
