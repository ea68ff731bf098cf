package flight

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"runtime/metrics"
	"runtime/pprof"
)

// A part is one file of a recording, held in memory. So the moment is caught at
// once, however slow the disk, and its size is known before room is made for it.
type part struct {
	name   string
	chunks [][]byte
	size   int64
}

func (p *part) Write(b []byte) (int, error) {
	p.chunks, p.size = append(p.chunks, bytes.Clone(b)), p.size+int64(len(b))
	return len(b), nil
}

// capture takes what changes fastest first.
func capture(trace io.WriterTo) ([]*part, error) {
	profile := func(name string) func(io.Writer) error {
		return func(w io.Writer) error { return pprof.Lookup(name).WriteTo(w, 0) }
	}
	var parts []*part
	for _, source := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{GoroutineFile, profile("goroutine")},
		{TraceFile, func(w io.Writer) error { _, err := trace.WriteTo(w); return err }},
		{MetricsFile, writeMetrics},
		{HeapFile, profile("heap")},
	} {
		p := &part{name: source.name}
		if err := source.write(p); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func writeMetrics(w io.Writer) error {
	var samples []metrics.Sample
	for _, description := range metrics.All() {
		samples = append(samples, metrics.Sample{Name: description.Name})
	}
	metrics.Read(samples)

	values := make(map[string]any, len(samples))
	for _, s := range samples {
		switch s.Value.Kind() {
		case metrics.KindUint64:
			values[s.Name] = s.Value.Uint64()
		case metrics.KindFloat64:
			values[s.Name] = finite(s.Value.Float64())
		case metrics.KindFloat64Histogram:
			values[s.Name] = bucketsOf(s.Value.Float64Histogram())
		}
	}
	return json.NewEncoder(w).Encode(values)
}

type bucket struct {
	From  *float64 `json:"from"`
	To    *float64 `json:"to"`
	Count uint64   `json:"count"`
}

func bucketsOf(h *metrics.Float64Histogram) []bucket {
	buckets := []bucket{}
	for i, count := range h.Counts {
		if count > 0 {
			buckets = append(buckets, bucket{finite(h.Buckets[i]), finite(h.Buckets[i+1]), count})
		}
	}
	return buckets
}

// finite returns nil for what JSON has no number for.
func finite(f float64) *float64 {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil
	}
	return &f
}
