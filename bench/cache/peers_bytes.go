package main

import (
	"context"
	"time"

	"github.com/VictoriaMetrics/fastcache"
	"github.com/allegro/bigcache/v3"
	"github.com/coocood/freecache"
)

type bigcacheStore struct {
	plain
	cache *bigcache.BigCache
}

func openBigcache(s setup) (store, error) {
	config := bigcache.DefaultConfig(ttl)
	config.Verbose = false
	config.HardMaxCacheSize = (s.Bytes + 1<<19) >> 20
	// The true number of entries would also size a map that only statistics use.
	// This is thriftier: the queues start at their full size, and the index grows.
	config.MaxEntriesInWindow, config.MaxEntrySize = s.Entries/16, 16*(s.Bytes/s.Entries+1)
	for config.Shards > 1 && s.Entries/config.Shards < 256 {
		config.Shards /= 2
	}
	c, err := bigcache.New(context.Background(), config)
	return &bigcacheStore{cache: c}, err
}

// get allocates, since bigcache cannot read into a buffer.
func (s *bigcacheStore) get(k *key, _ []byte) ([]byte, bool) {
	v, err := s.cache.Get(k.text())
	return v, err == nil
}

func (s *bigcacheStore) set(k *key, v []byte) { must(s.cache.Set(k.text(), v)) }
func (s *bigcacheStore) close()               { must(s.cache.Close()) }

type freecacheStore struct {
	plain
	cache   *freecache.Cache
	seconds int
}

func openFreecache(s setup) (store, error) {
	if s.Replay {
		return &freecacheStore{cache: freecache.NewCacheCustomTimer(s.Bytes, new(requestTimer))}, nil
	}
	timer := freecache.NewCachedTimer()
	return &freecacheStore{cache: freecache.NewCacheCustomTimer(s.Bytes, timer), seconds: int(ttl / time.Second)}, nil
}

// A requestTimer makes each request a second. freecache tells recent from old by
// whole seconds, and a replay lasts only a few.
type requestTimer uint32

func (t *requestTimer) Now() uint32 {
	*t++
	return uint32(*t)
}

func (s *freecacheStore) get(k *key, buffer []byte) ([]byte, bool) {
	v, err := s.cache.GetWithBuf(k[:], buffer)
	return v, err == nil
}

func (s *freecacheStore) set(k *key, v []byte) { must(s.cache.Set(k[:], v, s.seconds)) }

// A fastcacheStore has no TTL.
type fastcacheStore struct {
	plain
	cache *fastcache.Cache
}

func openFastcache(s setup) (store, error) {
	return &fastcacheStore{cache: fastcache.New(s.Bytes)}, nil
}

func (s *fastcacheStore) get(k *key, buffer []byte) ([]byte, bool) {
	return s.cache.HasGet(buffer[:0], k[:])
}

func (s *fastcacheStore) set(k *key, v []byte) { s.cache.Set(k[:], v) }
func (s *fastcacheStore) close()               { s.cache.Reset() }
