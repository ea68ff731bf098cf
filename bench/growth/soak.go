package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

const (
	reloadEvery = 10 * time.Second
	soakSellers = 20_000

	soakSchema = `type Query { listing(id: ID!): Listing @http(route: "shop", path: "/listings/{args.id}") } type Listing { id: ID! }`

	soakSettings = phonesSettings + `flight: {every: 1m}
delivery: {tariffs: %q}
collector: {sinks: [{files: {dir: ./events, format: parquet, every: 10s}}]}
gateway:
  listen: 127.0.0.1:0
  cache_size: 8MiB
  routes:
    - {path: /graphql, graphql: ./schema.graphql}
    - {path: /v1/delivery/, to: [%[2]q], cache: 1s}
    - {path: /v1/, to: [%[2]q], rate: 100000/s}
    - {path: /listings/, name: shop, to: [%q]}
`
)

// soak sends every kind of request through the gateway, while the console is watched and
// two books take turns. It compares the last quarter of the time with the second, by
// when caches are full.
func (b *bench) soak() error {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"id":7}`) }))
	defer shop.Close()
	services := shop.URL // until their port is known
	configure := func(book int) (string, error) {
		return b.Configure("soak", fmt.Sprintf(soakSettings, b.DataDir(fmt.Sprint("book", book%2)), services, shop.URL))
	}
	s, traffic, err := b.startSoak(configure)
	if err != nil {
		return err
	}
	defer s.Stop()
	services = s.Services
	reload := func(turn int) error {
		_, err := configure(turn)
		return errors.Join(err, call(http.MethodPost, s.Admin+"/reload"), call(http.MethodGet, s.Admin+"/console/api/overview"))
	}
	if err := reload(0); err != nil {
		return err
	}

	var sent, failed atomic.Int64
	group, ctx := errgroup.WithContext(context.Background())
	for _, flags := range traffic {
		group.Go(func() error {
			result, err := b.Generator().Run(s.Gateway+flags[0], append(flags[1:], "--poisson", "--duration", soakFor.String())...)
			if err == nil {
				sent.Add(result.Requests)
				failed.Add(result.Requests - result.OK)
				if failure := result.Err(); failure != nil {
					fmt.Fprintln(os.Stderr, flags, failure)
				}
			}
			return err
		})
	}
	readings, err := watch(ctx, s, reload)
	if err = errors.Join(err, group.Wait()); err != nil {
		return err
	}
	b.AtMost(fmt.Sprintf("Requests that failed in %.0f minutes of mixed load", soakFor.Minutes()), measure.Series{float64(failed.Load())}, "", 0,
		fmt.Sprintf("of %s, with %d reloads", load.FormatCount(sent.Load()), len(readings)))
	b.judgeDrift(readings)
	return nil
}

// startSoak returns the flags of each generator, after its path.
func (b *bench) startSoak(configure func(book int) (string, error)) (*measure.Server, [][]string, error) {
	other := sample.Small
	other.Closed *= 2
	config, err := configure(0)
	_, schemaErr := b.write("schema.graphql", []byte(soakSchema))
	reveals, tapeErr := b.write("reveals.jsonl", revealTape(1000, soakSellers))
	if err := errors.Join(err, schemaErr, tapeErr, b.makeKey(), writeBookAndTape(sample.Small, b.DataDir("book0")), sample.New(other).WriteBook(b.DataDir("book1"))); err != nil {
		return nil, nil, err
	}
	if _, err := b.importSellers(config, soakSellers); err != nil {
		return nil, nil, err
	}
	s, err := measure.Start("0,1", b.Binary, "serve", "--json", "--config", config)
	const authorized = "Authorization: Bearer " + token
	return s, [][]string{
		{"", "--rate", "200", "--tape", filepath.Join(b.DataDir("book0"), sample.TapeFile)},
		{"", "--rate", "50", "--tape", reveals, "-H", authorized, "--reject-body", "error"},
		{"/v1/phones/users/7", "--rate", "2", "-X", "PUT", "--body", `{"phone":"(202) 555-0143"}`, "-H", authorized},
		{"/v1/events?event=view&listing=7", "--rate", "200"},
		{"/graphql", "--rate", "50", "--body", `{"query":"{ listing(id: 7) { id } }"}`, "--reject-body", "error"},
		{"/listings/7", "--rate", "20", "-H", "Connection: close"},
	}, err
}

// watch takes a reading halfway between each reload and the next.
func watch(ctx context.Context, s *measure.Server, reload func(turn int) error) (readings []map[string]float64, _ error) {
	for ticks := time.Tick(reloadEvery / 2); len(readings) < int(*soakFor/reloadEvery) && ctx.Err() == nil; {
		<-ticks
		reading, err := s.Metrics()
		readings = append(readings, reading)
		<-ticks
		if err = errors.Join(err, reload(len(readings))); err != nil {
			return nil, err
		}
	}
	return readings, nil
}

func (b *bench) judgeDrift(readings []map[string]float64) {
	quarter := func(metric string, nth int, scale float64) (figures measure.Series) {
		for _, reading := range readings[len(readings)*(nth-1)/4 : len(readings)*nth/4] {
			figures = append(figures, reading[metric]/scale)
		}
		return measure.Series{figures.Median()}
	}
	for _, m := range []struct {
		name, metric, unit string
		scale              float64
	}{
		{"Resident memory, at the end against the second quarter", "process_resident_memory_bytes", " MB", 1e6},
		{"Goroutines, likewise", "go_goroutines", "", 1},
		{"Open files, likewise", "process_open_fds", "", 1},
	} {
		early, late := quarter(m.metric, 2, m.scale), quarter(m.metric, 4, m.scale)
		b.AtMost(m.name, late.Over(early), "x", 1.15, measure.Against(late, early, m.unit))
	}
}

func call(method, url string) error {
	req, err := http.NewRequest(method, url, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", method, url, body)
	}
	return err
}
