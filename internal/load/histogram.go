package load

import (
	"math"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// A precision is the significant digits that a histogram keeps.
type precision int

const (
	fine   precision = 3 // a whole run, or a route
	coarse precision = 2 // an interval of the timeline

	longestMicros = int64(24 * time.Hour / time.Microsecond)
)

// A Histogram counts durations, to the microsecond. The zero value is empty.
// As text, it is the compressed V2 encoding that every HdrHistogram library reads.
type Histogram struct{ counts *hdr.PackedHistogram }

func (h *Histogram) record(d time.Duration, n int64, digits precision) {
	if h.counts == nil {
		h.counts = hdr.NewPacked(1, longestMicros, int(digits))
	}
	_ = h.counts.RecordValues(min(max(d.Microseconds(), 0), longestMicros), n) // in range
}

func (h *Histogram) add(other Histogram) {
	switch {
	case other.counts == nil:
	case h.counts == nil:
		h.counts = other.counts.Clone()
	default:
		h.counts.Merge(other.counts)
	}
}

// Count returns how many durations it holds.
func (h Histogram) Count() int64 {
	if h.counts == nil {
		return 0
	}
	return h.counts.TotalCount()
}

// At returns a percentile, from 0 to 100, or zero if the histogram is empty.
func (h Histogram) At(percentile float64) time.Duration {
	if h.counts == nil {
		return 0
	}
	return time.Duration(h.counts.ValueAtPercentile(percentile)) * time.Microsecond
}

// timeFrom adds up the durations that are at least so long, in seconds.
func (h Histogram) timeFrom(least time.Duration) (total float64) {
	if h.counts != nil {
		h.counts.ForEachBucket(func(micros, n int64) bool {
			if micros >= least.Microseconds() {
				total += float64(micros) * float64(n) / 1e6
			}
			return true
		})
	}
	return total
}

// A Distribution has percentiles.
type Distribution interface {
	At(percentile float64) time.Duration
}

// Percentiles are in milliseconds.
type Percentiles struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// PercentilesOf returns those that every report gives.
func PercentilesOf(d Distribution) Percentiles {
	return Percentiles{Millis(d.At(50)), Millis(d.At(90)), Millis(d.At(99)), Millis(d.At(99.9)), Millis(d.At(100))}
}

// Millis returns d in milliseconds.
func Millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * float64(time.Second))) }
