package main

import (
	"time"

	"github.com/Yiling-J/theine-go"
	"github.com/bluele/gcache"
	"github.com/dgraph-io/ristretto/v2"
	"github.com/maypok86/otter/v2"
	"github.com/phuslu/lru"
)

type gcacheStore struct {
	plain
	cache gcache.Cache
}

func openGcache(s setup) (store, error) {
	return &gcacheStore{cache: gcache.New(s.Entries).LRU().Expiration(ttl).Build()}, nil
}

func (s *gcacheStore) get(k *key, buffer []byte) ([]byte, bool) {
	found, _ := s.cache.Get(k.number())
	v, ok := found.(value)
	return v.copyTo(buffer), ok
}

func (s *gcacheStore) set(k *key, v []byte) { must(s.cache.Set(k.number(), value(v))) }

type otterStore struct {
	cache *otter.Cache[uint64, value]
}

func openOtter(s setup) (store, error) {
	options := &otter.Options[uint64, value]{
		MaximumSize:      s.Entries,
		InitialCapacity:  s.Entries,
		ExpiryCalculator: otter.ExpiryWriting[uint64, value](ttl),
	}
	if s.Replay {
		options.Executor = func(task func()) { task() }
	} else {
		options.Clock = otter.NewCoarseClock(time.Second)
	}
	c, err := otter.New(options)
	return &otterStore{c}, err
}

func (s *otterStore) get(k *key, buffer []byte) ([]byte, bool) {
	v, ok := s.cache.GetIfPresent(k.number())
	return v.copyTo(buffer), ok
}

func (s *otterStore) set(k *key, v []byte) { s.cache.Set(k.number(), value(v)) }
func (s *otterStore) settle()              { s.cache.CleanUp() }
func (s *otterStore) close()               { s.cache.StopAllGoroutines() }

type theineStore struct {
	cache *theine.Cache[uint64, value]
}

func openTheine(s setup) (store, error) {
	c, err := theine.NewBuilder[uint64, value](int64(s.Entries)).Build()
	return &theineStore{c}, err
}

func (s *theineStore) get(k *key, buffer []byte) ([]byte, bool) {
	v, ok := s.cache.Get(k.number())
	return v.copyTo(buffer), ok
}

func (s *theineStore) set(k *key, v []byte) { s.cache.SetWithTTL(k.number(), value(v), 1, ttl) }
func (s *theineStore) settle()              { s.cache.Wait() }
func (s *theineStore) close()               { s.cache.Close() }

type ristrettoStore struct {
	cache *ristretto.Cache[uint64, value]
}

func openRistretto(s setup) (store, error) {
	c, err := ristretto.NewCache(&ristretto.Config[uint64, value]{
		NumCounters:        10 * int64(s.Entries),
		MaxCost:            int64(s.Entries),
		BufferItems:        64,
		IgnoreInternalCost: true, // the cost is in entries
	})
	return &ristrettoStore{c}, err
}

func (s *ristrettoStore) get(k *key, buffer []byte) ([]byte, bool) {
	v, ok := s.cache.Get(k.number())
	return v.copyTo(buffer), ok
}

func (s *ristrettoStore) set(k *key, v []byte) { s.cache.SetWithTTL(k.number(), value(v), 1, ttl) }
func (s *ristrettoStore) settle()              { s.cache.Wait() }
func (s *ristrettoStore) close()               { s.cache.Close() }

type phusluStore struct {
	plain
	cache *lru.TTLCache[uint64, value]
}

func openPhuslu(s setup) (store, error) {
	return &phusluStore{cache: lru.NewTTLCache[uint64, value](s.Entries)}, nil
}

func (s *phusluStore) get(k *key, buffer []byte) ([]byte, bool) {
	v, ok := s.cache.Get(k.number())
	return v.copyTo(buffer), ok
}

func (s *phusluStore) set(k *key, v []byte) { s.cache.Set(k.number(), value(v), ttl) }
