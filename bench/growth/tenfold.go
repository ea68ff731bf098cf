package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

// How much a cost may grow with ten times the data. Each allows for noise, and for a
// CPU's caches holding less of more.
const (
	withTheData = 15
	notAtAll    = 2
)

// A cost is one figure at one scale.
type cost struct {
	name, unit string
	figure     float64
	mayGrow    float64
}

// tenfold measures a service at its usual scale, and at ten times that.
func (b *bench) tenfold(at func(scale int) ([]cost, error)) func() error {
	return func() error {
		var costs [2][]cost
		for i, scale := range []int{1, 10} {
			var err error
			costs[i], err = at(scale)
			if err = errors.Join(err, os.RemoveAll(b.DataDir(""))); err != nil {
				return err
			}
		}
		for i, c := range costs[0] {
			usual, large := measure.Series{c.figure}, measure.Series{costs[1][i].figure}
			b.AtMost(c.name, large.Over(usual), "x", c.mayGrow, measure.Against(large, usual, c.unit))
		}
		return nil
	}
}

// play returns a server's CPU µs a request, and its peak memory meanwhile.
func (b *bench) play(s *measure.Server, url string, requests int, flags ...string) (micros, peakMB float64, err error) {
	peakMB, err = s.PeakMB(func() (err error) {
		micros, err = s.CPU(func() error {
			result, err := b.Generator().Run(url, append(flags, "--requests", strconv.Itoa(requests), "--duration", "1h", "--timeout", "10m", "--busy-poll")...)
			if err != nil {
				return err
			}
			return result.Err()
		})
		return err
	})
	return micros * 1e6 / float64(requests), peakMB, err
}

// delivery scales the points and the pairs of areas, on a land that keeps their density.
func (b *bench) delivery(scale int) ([]cost, error) {
	spec, dir := sample.Large, b.DataDir("book")
	spec.Points *= scale
	spec.Areas, spec.Towns = int(float64(spec.Areas)*math.Sqrt(float64(scale))), int(float64(spec.Towns)*math.Sqrt(float64(scale)))
	if err := writeBookAndTape(spec, dir); err != nil {
		return nil, err
	}
	debug.FreeOSMemory()
	s, err := b.Serve(measure.ServerCPU, "delivery", fmt.Sprintf("delivery: {tariffs: %q}", dir))
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	loaded, err := s.Metrics()
	if err != nil {
		return nil, err
	}
	micros, peak, err := b.play(s, s.Services, sample.TapeLength, "--tape", filepath.Join(dir, sample.TapeFile), "--clients", "64")
	return []cost{
		{"Delivery, with ten times the points and routes: CPU to load", " s", loaded["process_cpu_seconds_total"], withTheData},
		{"Delivery: memory", " MB", peak, withTheData},
		{"Delivery: CPU a quote of 75 points", " µs", micros, notAtAll},
	}, err
}

func writeBookAndTape(spec sample.Spec, dir string) error {
	country := sample.New(spec)
	if err := country.WriteBook(dir); err != nil {
		return err
	}
	book, _, err := bookfile.Load(context.Background(), dir, bookfile.Options{})
	if err != nil {
		return err
	}
	return country.WriteTape(dir, book)
}

func (b *bench) phones(scale int) ([]cost, error) {
	n := *sellers * scale
	config, err := b.Configure("phones", phonesSettings)
	if err = errors.Join(err, b.makeKey()); err != nil {
		return nil, err
	}
	imported, err := b.importSellers(config, n)
	if err != nil {
		return nil, err
	}
	s, err := b.Serve(measure.ServerCPU, "phones", phonesSettings)
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	started, err := s.Metrics()
	const batches = 4000
	tape, writeErr := b.write("reveals.jsonl", revealTape(batches, n))
	if err = errors.Join(err, writeErr); err != nil {
		return nil, err
	}
	flags := []string{"--tape", tape, "--clients", "16", "-H", "Authorization: Bearer " + token, "--reject-body", "error"}
	missed, _, missErr := b.play(s, s.Services, batches, flags...)
	cached, _, err := b.play(s, s.Services, 20*batches, flags...)
	return []cost{
		{"Phones, with ten times the sellers: CPU to import", " s", imported.CPUSeconds, withTheData},
		{"Phones: memory to import, with the store's mapped pages", " MB", imported.PeakMB, withTheData},
		{"Phones: CPU to start", " s", started["process_cpu_seconds_total"], withTheData},
		{"Phones: CPU a batch of 50 that is not cached", " µs", missed, notAtAll},
		{"Phones: CPU a batch that is", " µs", cached, notAtAll},
	}, errors.Join(missErr, err)
}

func (b *bench) importSellers(config string, n int) (measure.Usage, error) {
	file, err := os.Create(filepath.Join(b.Dir, "sellers.csv"))
	if err != nil {
		return measure.Usage{}, err
	}
	defer os.Remove(file.Name())
	w := bufio.NewWriter(file)
	w.WriteString("user,phone\n")
	for id := range n {
		fmt.Fprintf(w, "%d,+1202555%04d\n", id, 100+id%100)
	}
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		return measure.Usage{}, err
	}
	return b.evenkeel("phones", "import", file.Name(), "--config", config)
}

func revealTape(batches, sellers int) (tape []byte) {
	r := rand.New(rand.NewPCG(1, 1))
	for viewer := range batches {
		var items [][]byte
		for range 50 {
			items = append(items, fmt.Appendf(nil, `{"item":"%d","user":"%[1]d","category":"home"}`, r.IntN(sellers)))
		}
		body := fmt.Sprintf(`{"viewer":"%d","items":[%s]}`, viewer, bytes.Join(items, []byte(",")))
		tape = fmt.Appendf(tape, `{"method":"POST","path":"/v1/phones/reveal","body":%q}`+"\n", body)
	}
	return tape
}

func (b *bench) collector(scale int) ([]cost, error) {
	s, err := b.Serve(measure.ServerCPU, "collector", "collector: {spool: {max_size: 20GiB}}")
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	micros, peak, err := b.play(s, s.Services+"/v1/events?text="+string(bytes.Repeat([]byte{'x'}, 1000)), 500_000*scale, "--clients", "256")
	if err != nil {
		return nil, err
	}
	_, exported, err := measure.RunOn("0,1", "sh", "-c", `exec "$0" events export "$1" >/dev/null`, b.Binary, b.DataDir("collector"))
	return []cost{
		{"The collector, with ten times the events: CPU an event", " µs", micros, notAtAll},
		{"The collector: memory", " MB", peak, notAtAll},
		{"The collector: CPU to export", " s", exported.CPUSeconds, withTheData},
	}, err
}

func (b *bench) gateway(scale int) ([]cost, error) {
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer backend.Close()
	settings, paths := []byte("gateway:\n  listen: 127.0.0.1:0\n  routes:\n"), []byte(nil)
	for route := range 200 * scale {
		settings = fmt.Appendf(settings, "    - {path: /shop/%d/, to: [%q], shed: count}\n", route, backend.URL)
		paths = fmt.Appendf(paths, "/shop/%d/listing\n", route)
	}
	tape, err := b.write("paths.txt", paths)
	if err != nil {
		return nil, err
	}
	s, err := b.Serve(measure.ServerCPU, "gateway", string(settings))
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	micros, peak, err := b.play(s, s.Gateway, 200_000, "--tape", tape, "--clients", strconv.Itoa(500*scale))
	return []cost{
		{"The gateway, with ten times the routes and connections: CPU a request", " µs", micros, notAtAll},
		{"The gateway: memory", " MB", peak, withTheData},
	}, err
}
