package main

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// save stands for a write to a slow disk.
func save() { time.Sleep(10 * time.Millisecond) }

func mutex(cured bool) http.HandlerFunc {
	var locks [256]sync.Mutex
	var carts atomic.Uint32
	return func(http.ResponseWriter, *http.Request) {
		lock := &locks[0]
		if cured {
			lock = &locks[byte(carts.Add(1))]
		}
		lock.Lock() // mutex
		defer lock.Unlock()
		save()
	}
}

func readWriteMutex(cured bool) http.HandlerFunc {
	var mu sync.RWMutex
	var version int
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			if cured {
				time.Sleep(150 * time.Millisecond)
			}
			mu.Lock()
			if version++; !cured {
				time.Sleep(150 * time.Millisecond)
			}
			mu.Unlock()
		}
	}()
	return func(w http.ResponseWriter, _ *http.Request) {
		mu.RLock() // read-write-mutex
		defer mu.RUnlock()
		w.Write([]byte{byte(version)})
	}
}
