// Package large gives benchmarks the large generated tariff book, and plays its tape.
package large

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

var keep = flag.String("books", "", "keep the generated books in this `folder`, and use them again")

// A Book is the folder that "delivery generate --scale large" writes.
type Book struct {
	Dir  string
	Tape []string // its request paths

	bench *measure.Bench
}

// Generate writes the book, unless an earlier run has kept it.
func Generate(b *measure.Bench) (*Book, error) {
	dir, err := filepath.Abs(filepath.Join(cmp.Or(*keep, b.Dir), "large"))
	if err != nil {
		return nil, err
	}
	tapeFile := filepath.Join(dir, sample.TapeFile)
	if _, err := os.Stat(tapeFile); err != nil {
		if _, _, err := measure.RunOn("0,1", b.Binary, "delivery", "generate", dir, "--scale", "large"); err != nil {
			return nil, err
		}
	}
	tape, err := os.ReadFile(tapeFile)
	return &Book{dir, strings.Fields(string(tape)), b}, err
}

// Play sends each path once, and returns the mean size of the replies, which must all
// be good. The generator polls: one that slept would be woken at the server's expense.
func (b *Book) Play(url string, paths []string, connections int) (size int, _ error) {
	file := filepath.Join(b.bench.Dir, "part.txt")
	if err := os.WriteFile(file, []byte(strings.Join(paths, "\n")), 0o600); err != nil {
		return 0, err
	}
	result, err := b.bench.Generator().Run(url, "--tape", file, "--clients", strconv.Itoa(connections), "--requests", strconv.Itoa(len(paths)),
		"--duration", "10m", "--warm-up", "0s", "--busy-poll")
	if err != nil {
		return 0, err
	}
	return int(result.Bytes) / len(paths), result.Err()
}
