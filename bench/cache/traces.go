package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A trace is requests for keys, to replay in a cache of some capacity.
type trace struct {
	name     string
	capacity int
	requests []int32
	known    map[string]float64 // hit ratios that came with it, by policy
}

func (t trace) String() string { return fmt.Sprintf("%s, %d", t.name, t.capacity) }

// A cache of bytes cannot be made to hold fewer entries than leastCapacity.
const leastCapacity, mostCapacity = 1024, 50_000_000

// readTraces reads a folder's hit_ratios.tsv, whose columns are trace, capacity
// and, if they are known, lru and s3fifo.
func readTraces(dir string) (traces []trace, err error) {
	path := filepath.Join(dir, "hit_ratios.tsv")
	rows, err := readRows(path)
	if err != nil {
		return nil, err
	}
	requests := map[string][]int32{}
	for i, row := range rows {
		t := trace{name: row["trace"], known: map[string]float64{}}
		if t.capacity, err = strconv.Atoi(row["capacity"]); err != nil || t.name == "" || t.capacity < leastCapacity || t.capacity > mostCapacity {
			return nil, fmt.Errorf("%s row %d: give a trace, and a capacity from %d to %d, with tabs between", path, i+2, leastCapacity, mostCapacity)
		}
		for _, policy := range policies {
			if text := row[policy.column]; text != "" {
				if t.known[policy.name], err = strconv.ParseFloat(text, 64); err != nil {
					return nil, fmt.Errorf("%s row %d: %s is %q, not a percentage", path, i+2, policy.column, text)
				}
			}
		}
		if requests[t.name] == nil {
			if requests[t.name], err = readRequests(filepath.Join(dir, t.name)); err != nil {
				return nil, err
			}
		}
		t.requests = requests[t.name]
		traces = append(traces, t)
	}
	return traces, nil
}

// readRows gives each row's cells by the names of their columns.
func readRows(path string) (rows []map[string]string, err error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(records) < 2 {
		return nil, fmt.Errorf("%s names no trace", path)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[strings.ToLower(strings.TrimSpace(column))] = strings.TrimSpace(record[i])
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// readRequests numbers the keys of a file, one a line, in the order that they come.
func readRequests(stem string) (requests []int32, err error) {
	paths := []string{stem + ".txt.gz", stem + ".txt", stem + ".gz", stem}
	i := slices.IndexFunc(paths, func(path string) bool { _, err := os.Stat(path); return err == nil })
	if i < 0 {
		return nil, fmt.Errorf("there is no %q, gzipped or not", paths[1])
	}
	text, err := readText(paths[i])
	if err != nil {
		return nil, err
	}
	numbers := map[string]int32{}
	for line := range strings.Lines(text) {
		if key := strings.TrimSpace(line); key != "" {
			if _, ok := numbers[key]; !ok {
				numbers[key] = int32(len(numbers))
			}
			requests = append(requests, numbers[key])
		}
	}
	if len(requests) == 0 {
		return nil, fmt.Errorf("%s has no keys", paths[i])
	}
	return requests, nil
}

// readText undoes gzip, the encoding that a byte order mark names, and any kind
// of line end.
func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var r io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		r, err = gzip.NewReader(r)
	}
	if err == nil {
		data, err = io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}
