// Command record measures package record beside its peers, on listings of 30
// fields, and exits 1 if it misses a target.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/record"
)

const listingCount = 256

var profile = flag.String("cpuprofile", "", "write a CPU profile to this `file`")

// A codec is one side. What build returns holds until its next call, and the reads
// start from bytes.
type codec struct {
	name             string
	build            func(*listing) []byte
	readTwo, readAll func([]byte) int64
}

// The sides, in the order of the table. Those after generatedSide need no generated code.
const (
	ourSide = iota
	generatedSide
	jsonSide
)

type bench struct {
	measure.Bench
	table          *record.Table
	listings       []*listing
	sumTwo, sumAll int64
	codecs         []codec
	bufs           [][][]byte // by codec, then by listing

	readTwo, readAll, build []measure.Series // by codec
}

func main() {
	log.SetFlags(0)
	b := newBench()
	b.Main(measure.Suite{Rounds: 7, NoBinary: true, Parts: []measure.Part{{Name: "codecs", Run: b.run}}})
}

func (b *bench) run() error {
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	b.compareCodecs()
	b.score()
	return nil
}

func newBench() *bench {
	t := must(record.ParseSchema(files, "listing.fbs")).Root()
	b := &bench{table: t, codecs: []codec{ours(t), generatedCode(), encodingJSON(), hambaAvro(t), dynamicProtobuf(t)}}
	b.bufs = make([][][]byte, len(b.codecs))
	random := rand.New(rand.NewPCG(1, 2))
	for range listingCount {
		l := new(randomListing(random))
		b.listings = append(b.listings, l)
		b.sumTwo, b.sumAll = b.sumTwo+(&offer{l.Price, l.City}).sum(), b.sumAll+l.sum()
		for i, c := range b.codecs {
			b.bufs[i] = append(b.bufs[i], bytes.Clone(c.build(l)))
		}
	}
	expecting(b.sumAll, "generated code, on our bytes,", over(b.bufs[ourSide], b.codecs[generatedSide].readAll))
	expecting(b.sumAll, "record, on generated code's bytes,", over(b.bufs[generatedSide], b.codecs[ourSide].readAll))
	return b
}

func (b *bench) passes(side int) (readTwo, readAll, build pass) {
	c := b.codecs[side]
	return expecting(b.sumTwo, c.name, over(b.bufs[side], c.readTwo)),
		expecting(b.sumAll, c.name, over(b.bufs[side], c.readAll)),
		over(b.listings, func(l *listing) int64 { return int64(len(c.build(l))) })
}

func (b *bench) compareCodecs() {
	n := len(b.codecs)
	readTwo, readAll, build := make([]pass, n), make([]pass, n), make([]pass, n)
	for i := range n {
		readTwo[i], readAll[i], build[i] = b.passes(i)
	}
	b.readTwo, b.readAll, b.build = b.compare(readTwo...), b.compare(readAll...), b.compare(build...)

	b.Printf("\n| ns a record, from or to bytes | Read 2 | Read all | Build | Bytes |\n|---|---|---|---|---|\n")
	chart := measure.Chart{File: "record", Title: "Time to read all 30 fields from bytes", Unit: " ns"}
	for i, c := range b.codecs {
		chart.Sides = append(chart.Sides, measure.Side{Name: strings.ReplaceAll(c.name, "`", ""), Series: b.readAll[i], Ours: i == ourSide})
		b.Printf("| %s | %.0f | %.0f | %.0f | %d |\n",
			c.name, b.readTwo[i].Median(), b.readAll[i].Median(), b.build[i].Median(), build[i]()/listingCount)
	}
	b.Chart(chart)
}

func (b *bench) score() {
	_, readAll, build := b.passes(ourSide)
	toJSON, fromJSON := b.jsonPasses()
	allocations := testing.AllocsPerRun(100, func() { _ = readAll() + build() + toJSON() + fromJSON() })
	b.AtMost("Allocations to open, read, build, and convert to and from JSON", measure.Series{allocations}, "", 0,
		fmt.Sprintf("%d records", listingCount))

	faster := func(name string, least float64, ours, peer measure.Series) {
		if from := measure.Against(ours, peer, " ns"); least > 0 {
			b.AtLeast(name, peer.Over(ours), "x", least, from)
		} else {
			b.Note(name, peer.Over(ours), "x", from)
		}
	}
	opened := b.compare(
		expecting(b.sumTwo, "record", oursOpened(b.table, b.bufs[ourSide])),
		expecting(b.sumTwo, "generated code", generatedOpened(b.bufs[generatedSide])))
	faster("Speed of reading two fields of an open record, against generated code", 1, opened[0], opened[1])

	best := jsonSide
	for side := jsonSide; side < len(b.codecs); side++ {
		if b.readAll[side].Median() < b.readAll[best].Median() {
			best = side
		}
	}
	faster("Speed of verifying and reading all, against "+b.codecs[best].name, 2, b.readAll[ourSide], b.readAll[best])
	faster("Speed of building, against generated code", 2, b.build[ourSide], b.build[generatedSide])
	_, _, peerBuild := b.passes(generatedSide)
	backwards := b.compare(expecting(build(), "record, backwards,", oursBuiltBackwards(b.table, b.listings)), peerBuild)
	faster("The same, with strings set in the worst order", 0, backwards[0], backwards[1])

	_, unmarshal, marshal := b.passes(jsonSide)
	converted := b.compare(toJSON, marshal, fromJSON, unmarshal)
	faster("Speed of `AppendJSON`, against `encoding/json` from a struct", 0, converted[0], converted[1])
	faster("Speed of `AppendFromJSON`, against `encoding/json` into a struct", 0, converted[2], converted[3])
}

func (b *bench) jsonPasses() (toJSON, fromJSON pass) {
	var buf []byte
	toJSON = over(openAll(b.table, b.bufs[ourSide]), func(r record.Record) int64 {
		buf = r.AppendJSON(buf[:0])
		return int64(len(buf))
	})
	convert := func(json []byte) []byte {
		buf = must(b.table.AppendFromJSON(buf[:0], json))
		return buf
	}
	expecting(b.sumAll, "record, from JSON,", over(b.bufs[jsonSide], func(json []byte) int64 { return b.codecs[ourSide].readAll(convert(json)) }))
	return toJSON, over(b.bufs[jsonSide], func(json []byte) int64 { return int64(len(convert(json))) })
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	if err != nil { // not check, so that this is inlined
		log.Fatal(err)
	}
	return v
}
