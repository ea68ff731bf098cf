package ratelimit

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func tableOf(t *testing.T, clients int) *Table {
	table, err := NewTable(clients)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(table.Close)
	return table
}

func TestALimitIsATokenBucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const interval, burst = 50 * time.Millisecond, 7
		limit, random := tableOf(t, 100).Limit("a", config.Rate{Count: 20, Period: time.Second}, burst), rand.New(rand.NewPCG(1, 2))
		bucket := burst * interval // a token is an interval's worth
		for i := range 20_000 {
			pause := time.Duration(random.IntN(2)) * time.Duration(random.ExpFloat64()*float64(2*interval))
			time.Sleep(pause)
			bucket = min(bucket+pause, burst*interval)
			want := Allowance{Reset: interval - bucket, limit: limit}
			if bucket >= interval {
				bucket -= interval
				want = Allowance{true, int(bucket / interval), burst*interval - bucket, limit}
			}
			if got := limit.Take("ann"); got != want {
				t.Fatalf("request %d: %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestAFloodOfClientsFreesNoHeavyOne(t *testing.T) {
	const clients = 1000
	table := tableOf(t, clients)
	limit := table.Limit("a", config.Rate{Count: 10, Period: 24 * time.Hour}, 0)
	var granted atomic.Int32
	var floods sync.WaitGroup
	for flood := range 4 {
		floods.Go(func() {
			for i := range 25 * clients {
				if limit.Take("heavy").Granted {
					granted.Add(1)
				}
				limit.Take(strconv.Itoa(4*i + flood))
			}
		})
	}
	floods.Wait()
	if n := granted.Load(); n < 10 || n > 50 || table.fullAt.Len() > clients {
		t.Errorf("the heavy client had %d requests, and the table has %d entries", n, table.fullAt.Len())
	}
}
