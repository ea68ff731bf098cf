package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/gctune"
)

// serveHTTP is tuned as serve is. Otherwise the trace would act as a ballast, and the
// recorder would seem to save CPU.
func serveHTTP(dir string) error {
	tuner, err := gctune.Start(gctune.Options{})
	if err != nil {
		return err
	}
	defer tuner.Stop()

	type row struct {
		ID    int
		Title string
		Price float64
	}
	rows := make([]row, 500)
	for i := range rows {
		rows[i] = row{i, "A listing in good condition", float64(i) + 0.5}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/fixed", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("/rows", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(rows) })
	mux.HandleFunc("/metrics", func(w http.ResponseWriter, _ *http.Request) {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Fprintln(w, allocatedMetric, stats.TotalAlloc)
	})

	handler := http.Handler(mux)
	if dir != "off" {
		recorder, err := flight.Start(flight.Options{Dir: dir})
		if err != nil {
			return err
		}
		defer recorder.Stop()
		handler = recorder.Middleware(mux)
	}
	return measure.Announce((&http.Server{Handler: handler}).Serve)
}
