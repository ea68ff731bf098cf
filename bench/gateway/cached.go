package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// The back end has 8 workers of 40 ms, and so a capacity of 200 requests a second.
const (
	workers    = 8
	workTime   = 40 * time.Millisecond
	stormRate  = 20 * workers * int(time.Second/workTime)
	stormTime  = 10 * time.Second
	cacheTime  = time.Second
	aboutOnce  = 1.2
	almostNone = 0.1
)

// cachedStorm has everyone reload one page, as browsers do: with no-cache.
func (b *bench) cachedStorm() error {
	if err := b.storm("a storm on one cached URL", stormTime); err != nil {
		return err
	}
	return b.storm("the same, with the back end failing from 2 s", 2*time.Second)
}

func (b *bench) storm(name string, worksFor time.Duration) error {
	var calls atomic.Int64
	var first atomic.Pointer[time.Time]
	slots := make(chan struct{}, workers)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		if first.CompareAndSwap(nil, new(time.Now())); time.Since(*first.Load()) > worksFor {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		slots <- struct{}{}
		time.Sleep(workTime)
		<-slots
		_, _ = w.Write(page) // the generator checks what arrives
	}))
	defer backend.Close()
	ours, err := b.serve("0", fmt.Sprintf("to: [%q], cache: %v", backend.URL, cacheTime), "")
	if err != nil {
		return err
	}
	defer ours.Stop()

	result, err := b.Generator().Run(ours.Gateway+"/popular", "-H", "Cache-Control: no-cache",
		"--rate", strconv.Itoa(stormRate), "--duration", stormTime.String(), "--warm-up", "0s", "--timeout", "1s", "--expect-body", string(page))
	if err != nil {
		return err
	}
	b.AtMost("Back-end calls a cache period, in "+name, measure.Series{float64(calls.Load()) / float64(stormTime/cacheTime)}, "", aboutOnce,
		fmt.Sprintf("%d calls for %d requests", calls.Load(), result.Requests))
	b.AtMost("Requests without a good reply there", measure.Series{100 * float64(result.Requests-result.OK) / float64(result.Requests)}, "%", almostNone,
		fmt.Sprintf("p99 %.0f ms", result.Latency.P99))
	return nil
}
