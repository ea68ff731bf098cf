package main

import (
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEachCacheHoldsWhatItIsCalibratedTo(t *testing.T) {
	const capacity = 4096
	for _, c := range contenders {
		t.Run(c.name, func(t *testing.T) {
			asked, err := c.calibrate(capacity)
			if err != nil {
				t.Fatal(err)
			}
			var held int
			if err := c.holding(asked).replaying(func(c *client) { c.pour(3 * capacity); held = c.held(3 * capacity) }); err != nil {
				t.Fatal(err)
			}
			if off := math.Abs(float64(held)/capacity - 1); off > 0.05 {
				t.Errorf("it holds %d entries, not about %d", held, capacity)
			}
		})
	}
}

// A forgetful store answers every key with the last value set.
type forgetful struct {
	plain
	last []byte
}

func (s *forgetful) get(*key, []byte) ([]byte, bool) { return s.last, true }
func (s *forgetful) set(_ *key, v []byte)            { s.last = slices.Clone(v) }

func TestAnotherKeysValueIsCaught(t *testing.T) {
	c := newClient(new(forgetful), valueBytes)
	c.pour(10)
	if c.held(10); c.wrong != 9 || c.err() == nil {
		t.Errorf("%d wrong values, and error %v; want 9", c.wrong, c.err())
	}
}

func TestPolicies(t *testing.T) {
	// Key 0 is used thrice, and again after a scan that is longer than the cache.
	requests := []int32{0, 0, 0}
	for key := range int32(30) {
		requests = append(requests, key+1)
	}
	requests = append(requests, 0, 30)
	for i, wantHits := range []float64{3, 4} {
		if got, want := percentHit(requests, policies[i].open(10)), 100*wantHits/float64(len(requests)); got != want {
			t.Errorf("%s hits %.1f%%, want %.1f%%", policies[i].name, got, want)
		}
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const index = "trace\tcapacity\tlru\nweb\t2048\t50.5\n"

func TestTracesAsTheyAreSaved(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte("b\na\nb\n")) // a buffer cannot fail
	_ = w.Close()
	for name, files := range map[string]map[string]string{
		"plain":   {"hit_ratios.tsv": index, "web.txt": "b\na\nb"},
		"gzipped": {"hit_ratios.tsv": index, "web.txt.gz": zipped.String()},
		"Windows": {"hit_ratios.tsv": "\ufeffTrace\tCapacity\tLRU\r\n\r\nweb\t2048\t50.5\r\n", "web.txt": "\ufeffb\r\n\r\na\r\nb\r\n"},
		"CR":      {"hit_ratios.tsv": index, "web.txt": "b\ra\rb\r"},
		"UTF-16":  {"hit_ratios.tsv": index, "web": "\xff\xfeb\x00\n\x00a\x00\n\x00b\x00"},
	} {
		traces, err := readTraces(folderOf(t, files))
		if err != nil || len(traces) != 1 {
			t.Fatalf("%s: %v, %v", name, traces, err)
		}
		if got := traces[0]; got.capacity != 2048 || got.known["LRU"] != 50.5 || !slices.Equal(got.requests, []int32{0, 1, 0}) {
			t.Errorf("%s: %#v", name, got)
		}
	}
}

func TestBadTraces(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"names no trace":      {"hit_ratios.tsv": "trace\tcapacity\n"},
		"row 2: give a trace": {"hit_ratios.tsv": "trace,capacity\nweb,2048\n"},
		"not a percentage":    {"hit_ratios.tsv": "trace\tcapacity\tlru\nweb\t2048\thalf\n"},
		"there is no":         {"hit_ratios.tsv": index},
		"has no keys":         {"hit_ratios.tsv": index, "web.txt": "\n"},
		"web.txt.gz":          {"hit_ratios.tsv": index, "web.txt.gz": "\x1f\x8b"},
	} {
		if _, err := readTraces(folderOf(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
