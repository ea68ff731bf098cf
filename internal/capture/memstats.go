package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
)

// MemStats are some of the runtime's.
type MemStats struct {
	HeapAlloc, NextGC, NumGC                            uint64
	TotalAlloc, Sys, HeapSys, HeapReleased, NumForcedGC uint64
}

// MemStats reads them from the end of the text heap profile. That stops the
// program's world for a moment.
func (p *Port) MemStats(ctx context.Context) (stats MemStats, err error) {
	err = p.get(ctx, "heap", "debug=1", 0, func(r io.Reader) (err error) {
		stats, err = ParseMemStats(r)
		return err
	})
	return stats, err
}

func (m *MemStats) fields() map[string]*uint64 {
	return map[string]*uint64{
		"# HeapAlloc": &m.HeapAlloc, "# NextGC": &m.NextGC, "# NumGC": &m.NumGC, "# TotalAlloc": &m.TotalAlloc,
		"# Sys": &m.Sys, "# HeapSys": &m.HeapSys, "# HeapReleased": &m.HeapReleased, "# NumForcedGC": &m.NumForcedGC,
	}
}

// ParseMemStats reads lines such as "# NumGC = 12".
func ParseMemStats(r io.Reader) (stats MemStats, err error) {
	wanted := stats.fields()
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		name, value, _ := bytes.Cut(lines.Bytes(), []byte(" = "))
		if field := wanted[string(name)]; field != nil {
			if *field, err = strconv.ParseUint(string(value), 10, 64); err == nil {
				delete(wanted, string(name))
			}
		}
	}
	if err := lines.Err(); err != nil {
		return MemStats{}, err
	}
	if wanted["# HeapAlloc"] != nil || wanted["# NextGC"] != nil || wanted["# NumGC"] != nil {
		return MemStats{}, errors.New("the reply is not a Go heap profile")
	}
	return stats, nil
}

// write writes what ParseMemStats reads.
func (m *MemStats) write(w io.Writer) error {
	var text []byte
	fields := m.fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text = fmt.Appendf(text, "%s = %d\n", name, *fields[name])
	}
	_, err := w.Write(text)
	return err
}
