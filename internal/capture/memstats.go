package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
)

// MemStats are some of the runtime's.
type MemStats struct{ HeapAlloc, NextGC, NumGC uint64 }

// MemStats reads them from the end of the text heap profile. That stops the
// program's world for a moment.
func (p *Port) MemStats(ctx context.Context) (stats MemStats, err error) {
	err = p.get(ctx, "heap", "debug=1", 0, func(r io.Reader) (err error) {
		stats, err = parseMemStats(r)
		return err
	})
	return stats, err
}

// parseMemStats reads lines such as "# NumGC = 12".
func parseMemStats(r io.Reader) (stats MemStats, err error) {
	wanted := map[string]*uint64{"# HeapAlloc": &stats.HeapAlloc, "# NextGC": &stats.NextGC, "# NumGC": &stats.NumGC}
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
	if len(wanted) > 0 {
		return MemStats{}, errors.New("the reply is not a Go heap profile")
	}
	return stats, nil
}
