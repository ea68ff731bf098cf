// Till writes the profile of a program.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"

	shop "example.com/shop.v2"
)

var receipt []byte

func main() {
	runtime.MemProfileRate = 1
	for i := range 50 {
		shop.All(i)
		receipt = make([]byte, 100) // stored
	}
	runtime.GC()
	pprof.Lookup("allocs").WriteTo(os.Stdout, 0)
}
