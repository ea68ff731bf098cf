// Command delivery measures the delivery service on the large book and its tape,
// and exits 1 if it misses a target. It needs Linux, two CPUs, and 1 GB of disk.
package main

import (
	"github.com/evenkeel-go/evenkeel/bench/delivery/large"
	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

type bench struct {
	measure.Bench
	book *large.Book
}

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 7,
		Roles:  map[string]func(string) error{"fixed": serveFixed},
		SetUp: func() (err error) {
			b.book, err = large.Generate(&b.Bench)
			return err
		},
		Parts: []measure.Part{
			{Name: "load", Run: b.loadTime}, {Name: "handler", Run: b.inProcess}, {Name: "closed", Run: b.mostlyClosed},
			{Name: "memory", Run: b.memory}, {Name: "cpu", Run: b.serverCPU},
		},
	})
}
