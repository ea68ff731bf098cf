package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// serveFixed is the peer. It has our buffers, and is spared our deadlines.
func serveFixed(size string) error {
	n, err := strconv.Atoi(size)
	if err != nil {
		return err
	}
	body := bytes.Repeat([]byte{'x'}, n)
	return measure.Announce(httpd.Tuned(func(ctx *fasthttp.RequestCtx) {
		ctx.SetContentType(httpd.JSON)
		ctx.Response.SetBodyRaw(body)
	}).Serve)
}

func (b *bench) serve(cpus string) (*measure.Server, error) {
	return b.Serve(cpus, "delivery", fmt.Sprintf("delivery: {tariffs: %q}", b.book.Dir))
}

// serverCPU gives the servers one CPU and the generator the other, so that neither
// side is charged for the other's work, or for threads that spin while idle.
func (b *bench) serverCPU() error {
	const connections = 64
	ours, err := b.serve(measure.ServerCPU)
	if err != nil {
		return err
	}
	defer ours.Stop()
	tape := b.book.Tape
	size, err := b.book.Play(ours.Services, tape, connections)
	if err != nil {
		return err
	}
	peer, err := measure.Start(measure.ServerCPU, measure.Role("fixed", strconv.Itoa(size))...)
	if err != nil {
		return err
	}
	defer peer.Stop()

	// The machine's speed drifts within a second, so the sides take short turns.
	const turns = 6
	n := len(tape) / turns
	micros := func(s *measure.Server) func() (float64, error) {
		first := 0
		return func() (float64, error) {
			seconds, err := s.CPU(func() error {
				_, err := b.book.Play(s.Services, tape[first:first+n], connections)
				return err
			})
			first = (first + n) % (n * turns)
			return seconds * 1e6 / float64(n), err
		}
	}
	sides, err := measure.Interleave(b.Rounds*turns, micros(ours), micros(peer))
	if err != nil {
		return err
	}
	ourCPU, peerCPU := sides[0].Means(turns), sides[1].Means(turns)
	b.AtMost("Server CPU a request, against a fixed body", ourCPU.Over(peerCPU), "x", 1.8,
		fmt.Sprintf("%s; %d bytes", measure.Against(ourCPU, peerCPU, " µs"), size))
	return nil
}

// memory measures the load after the reloads, when a leak would show.
func (b *bench) memory() error {
	const connections, reloads = 256, 3
	s, err := b.serve("0,1")
	if err != nil {
		return err
	}
	defer s.Stop()
	replay := func() error {
		_, err := b.book.Play(s.Services, b.book.Tape, connections)
		return err
	}

	reloading, err := s.PeakMB(func() error {
		var group errgroup.Group
		done := make(chan struct{})
		group.Go(func() error { return repeatUntil(done, replay) })
		for range reloads {
			err = errors.Join(err, reload(s.Admin))
		}
		close(done)
		return errors.Join(err, group.Wait(), replay())
	})
	if err != nil {
		return err
	}
	serving, err := s.PeakMB(func() error { return errors.Join(replay(), replay(), replay()) })
	b.AtMost("Resident memory under load", measure.Series{serving}, " MB", 150, fmt.Sprintf("the peak, with %d connections", connections))
	b.AtMost("Resident memory during a reload", measure.Series{reloading}, " MB", 300, fmt.Sprintf("the peak of %d in a row, under that load", reloads))
	return err
}

func repeatUntil(done <-chan struct{}, f func() error) error {
	for {
		select {
		case <-done:
			return nil
		default:
			if err := f(); err != nil {
				return err
			}
		}
	}
}

func reload(adminURL string) error {
	reply, err := http.Post(adminURL+"/reload", "", nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the reload got %s", reply.Status)
	}
	return nil
}
