package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// A handler is the whole server but its sockets.
type handler struct {
	server *httpd.Server
	ctx    fasthttp.RequestCtx
}

func newHandler(book string) (*handler, error) {
	log := slog.New(slog.DiscardHandler)
	service := delivery.New("", nil, log)
	commit, _, err := service.Prepare(context.Background(), delivery.Config{Tariffs: config.Path(book)}, false)
	if err != nil {
		return nil, err
	}
	commit()
	return &handler{server: httpd.New(service.Routes(), new(access.Guard), log)}, nil
}

// do returns a body that lasts until the next call.
func (h *handler) do(path string) ([]byte, error) {
	h.ctx.ResetUserValues()
	h.ctx.Response.Reset()
	h.ctx.Request.SetRequestURI(path)
	h.server.Handle(&h.ctx)
	if h.ctx.Response.StatusCode() != fasthttp.StatusOK {
		return nil, fmt.Errorf("%s: %s", path, h.ctx.Response.Body())
	}
	return h.ctx.Response.Body(), nil
}

// micros returns a side that gives the mean time of the requests.
func (h *handler) micros(paths []string) func() (float64, error) {
	return func() (float64, error) {
		start := time.Now()
		for _, path := range paths {
			if _, err := h.do(path); err != nil {
				return 0, err
			}
		}
		return time.Since(start).Seconds() * 1e6 / float64(len(paths)), nil
	}
}

// meanPoints says how many points or clusters the replies have.
func (h *handler) meanPoints(paths []string) (string, error) {
	points := 0
	for _, path := range paths {
		body, err := h.do(path)
		if err != nil {
			return "", err
		}
		points += bytes.Count(body, []byte(`"price_minor"`))
	}
	return fmt.Sprintf("%.0f a reply", float64(points)/float64(len(paths))), nil
}

func (b *bench) note(name string, h *handler, paths []string) error {
	points, err := h.meanPoints(paths)
	if err != nil {
		return err
	}
	sides, err := measure.Interleave(b.Rounds, h.micros(paths))
	if err == nil {
		b.Note(name, sides[0], " µs", points)
	}
	return err
}

func (b *bench) inProcess() error {
	h, err := newHandler(b.book.Dir)
	if err != nil {
		return err
	}
	if err := b.note("Handler, on the tape", h, b.book.Tape); err != nil {
		return err
	}
	for _, step := range []func(*handler) error{b.allocations, b.countryAgainstTown, b.clusters, b.searchPage} {
		if err := step(h); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) allocations(h *handler) error {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := h.micros(b.book.Tape)()
	runtime.ReadMemStats(&after)
	total := after.Mallocs - before.Mallocs
	b.AtMost("Allocations a quote, handler included", measure.Series{float64(total / uint64(len(b.book.Tape)))}, "", 0,
		fmt.Sprintf("%d in %d requests", total, len(b.book.Tape)))
	return err
}

// withBox returns a path with another box.
func withBox(path, box string) string {
	before, after, _ := strings.Cut(path, "bbox=")
	_, after, _ = strings.Cut(after, "&")
	return before + "bbox=" + box + "&" + after
}

// countryBox holds every point. Its middle moves with i, over towns and empty land.
func countryBox(i int) string {
	land, east, north := sample.Large.Land, float64(i%41-20)/4, float64(i%23-11)/4
	return fmt.Sprintf("%g,%g,%g,%g", land.West-6+east, land.South-4+north, land.East+6+east, land.North+4+north)
}

func (b *bench) countryWide(route string) (paths []string) {
	for i, path := range b.book.Tape[:500] {
		paths = append(paths, strings.Replace(withBox(path, countryBox(i)), "quotes", route, 1))
	}
	return paths
}

// countryAgainstTown takes maps of the largest town that just fill a limit, and
// the same parcels with the whole country in view.
func (b *bench) countryAgainstTown(h *handler) error {
	centre := sample.New(sample.Large).Capital()
	for _, limit := range []int{1000, 100} {
		var town, country []string
		for i, path := range b.book.Tape[:500] {
			path += fmt.Sprint("&limit=", limit)
			for half := 0.005; half < 0.5; half *= 1.1 {
				box := fmt.Sprintf("%.5f,%.5f,%.5f,%.5f", centre.Lon-2*half, centre.Lat-half, centre.Lon+2*half, centre.Lat+half)
				body, err := h.do(withBox(path, box))
				if err != nil {
					return err
				}
				if bytes.Contains(body, []byte(`"truncated":true`)) {
					town, country = append(town, withBox(path, box)), append(country, withBox(path, countryBox(i)))
					break
				}
			}
		}
		if len(town) == 0 {
			return fmt.Errorf("no map of the largest town has %d points", limit)
		}
		sides, err := measure.Interleave(b.Rounds, h.micros(country), h.micros(town))
		if err != nil {
			return err
		}
		b.AtMost(fmt.Sprintf("A whole country against a town, `limit=%d`", limit), sides[0].Over(sides[1]), "x", 3, measure.Against(sides[0], sides[1], " µs"))
	}
	return nil
}

func (b *bench) clusters(h *handler) error {
	return b.note("Clusters, country-wide", h, b.countryWide("clusters"))
}

func (b *bench) searchPage(h *handler) error {
	var items []map[string]string
	for i, path := range b.book.Tape[:100] {
		_, query, _ := strings.Cut(path, "?")
		values, err := url.ParseQuery(query)
		if err != nil {
			return err
		}
		items = append(items, map[string]string{"id": fmt.Sprint(i),
			"from_lat": values.Get("from_lat"), "from_lon": values.Get("from_lon"), "weight_kg": values.Get("weight_kg")})
	}
	h.ctx.Request.Header.SetMethod(fasthttp.MethodPost)
	defer h.ctx.Request.Reset()
	centre := sample.New(sample.Large).Capital()
	town := fmt.Sprintf("%g,%g,%g,%g", centre.Lon-0.5, centre.Lat-0.3, centre.Lon+0.5, centre.Lat+0.3)
	for _, view := range [][2]string{{"to the largest town", town}, {"to anywhere", ""}} {
		body, err := json.Marshal(map[string]any{"bbox": view[1], "items": items})
		if err != nil {
			return err
		}
		h.ctx.Request.SetBody(body)
		if err := b.note("Cheapest of 100 items, "+view[0], h, slices.Repeat([]string{"/v1/delivery/cheapest"}, 20)); err != nil {
			return err
		}
	}
	return nil
}

// mostlyClosed measures the worst case of a quote: too few points are served to
// fill the limit, so every point in the box is looked at.
func (b *bench) mostlyClosed() error {
	spec, dir := sample.Large, filepath.Join(filepath.Dir(b.book.Dir), "closed")
	spec.Closed = 0.99
	if _, err := os.Stat(dir); err != nil {
		if err := sample.New(spec).WriteBook(dir); err != nil {
			return err
		}
	}
	h, err := newHandler(dir)
	if err != nil {
		return err
	}
	if err := b.note("99% of routes closed, on the tape", h, b.book.Tape); err != nil {
		return err
	}
	return b.note("99% of routes closed, country-wide", h, b.countryWide("quotes"))
}
