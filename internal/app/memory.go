package app

import (
	"runtime/debug"
	"time"
)

// loadingGCPercent is the garbage allowed while loading. The old data and the
// new are both live then, and the default would let garbage double the two.
const loadingGCPercent = 30

// spareMemory keeps the heap tight until the function that it returns is called,
// which frees the old data and the garbage of loading. Serving allocates nothing,
// so no collection would come by itself for minutes.
func spareMemory() (release func()) {
	usual := debug.SetGCPercent(loadingGCPercent)
	if usual < loadingGCPercent { // the operator has set it lower, or off
		debug.SetGCPercent(usual)
	}
	return func() {
		debug.SetGCPercent(usual)
		debug.FreeOSMemory()
		time.AfterFunc(time.Second, debug.FreeOSMemory) // for what a request was still reading
	}
}
