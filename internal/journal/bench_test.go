package journal

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

func BenchmarkSyncedAppendsFrom256Writers(b *testing.B) {
	for _, window := range []time.Duration{0, 2 * time.Millisecond} {
		b.Run("window="+window.String(), func(b *testing.B) {
			j := openAt(b, durable.OS, b.TempDir(), Options{Window: window, MaxBytes: 1 << 30, DropOldest: true})
			payload := make([]byte, 1024)
			var taken atomic.Int64
			var writers sync.WaitGroup
			b.ReportAllocs()
			b.ResetTimer()
			for range 256 {
				writers.Go(func() {
					for taken.Add(1) <= int64(b.N) {
						if seq, err := j.Append(payload); err != nil || j.Wait(seq) != nil {
							b.Error(j.Err())
							return
						}
					}
				})
			}
			writers.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "appends/s")
			b.ReportMetric(float64(b.N)/float64(j.Stats().Commits), "appends/commit")
		})
	}
}

// BenchmarkAppend times the caller's share: it stops the clock for each commit.
func BenchmarkAppend(b *testing.B) {
	j := openAt(b, durable.OS, b.TempDir(), Options{Window: time.Hour, MaxBytes: 1 << 30, DropOldest: true})
	payload := make([]byte, 100)
	b.ReportAllocs()
	for b.Loop() {
		seq, err := j.Append(payload)
		if err != nil {
			b.Fatal(err)
		}
		if seq%10_000 == 0 {
			b.StopTimer()
			must(b, j.Sync())
			b.StartTimer()
		}
	}
}
