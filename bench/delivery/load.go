package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

func (b *bench) loadTime() error {
	timed := func(f func() error) func() (float64, error) {
		return func() (float64, error) {
			runtime.GC()
			start := time.Now()
			err := f()
			return time.Since(start).Seconds(), err
		}
	}
	sides, err := measure.Interleave(b.Rounds,
		timed(func() error { _, err := newHandler(b.book.Dir); return err }),
		timed(func() error { return readOnly(b.book.Dir) }))
	if err != nil {
		return err
	}
	b.AtMost("Load time, against `encoding/csv` only reading", sides[0].Over(sides[1]), "x", 3, measure.Against(sides[0], sides[1], " s"))
	return nil
}

// readOnly reads every record of a book as fast as encoding/csv can.
func readOnly(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*.csv"))
	for _, path := range paths {
		err = errors.Join(err, readFile(path))
	}
	return err
}

func readFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := csv.NewReader(bufio.NewReaderSize(f, 256<<10))
	r.ReuseRecord = true
	for err == nil {
		_, err = r.Read()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
