package main

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// serveFixed is the peer. It has our buffers, and is spared our deadlines.
func serveFixed(size int) error {
	body := bytes.Repeat([]byte{'x'}, size)
	server := httpd.Tuned(func(ctx *fasthttp.RequestCtx) {
		ctx.SetContentType(httpd.JSON)
		ctx.Response.SetBodyRaw(body)
	})
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("{\"services\":\"http://%s\"}\n", ln.Addr())
	return server.Serve(ln)
}

func (b *bench) serve(cpus string) (*measure.Server, error) {
	file := filepath.Join(b.dir, "evenkeel.yaml")
	settings := "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0'}\nlog: {level: warn}\ndelivery: {tariffs: large}\n"
	if err := os.WriteFile(file, []byte(settings), 0o644); err != nil {
		return nil, err
	}
	return measure.Start(cpus, b.binary, "serve", "--config", file, "--json")
}

// serverCPU gives the servers one CPU and the client the other, so that neither
// side is charged for the other's work, or for threads that spin while idle.
func (b *bench) serverCPU() error {
	const connections = 64
	ours, err := b.serve("0")
	if err != nil {
		return err
	}
	defer ours.Stop()
	if err := measure.PinSelf("1"); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	ourClient, err := measure.Dial(ours.Services, b.tape, connections)
	if err != nil {
		return err
	}
	defer ourClient.Close()
	if err := ourClient.Replay(len(b.tape)); err != nil {
		return err
	}
	size := ourClient.MeanSize()

	self, err := os.Executable()
	if err != nil {
		return err
	}
	peer, err := measure.Start("0", self, "-fixed", strconv.Itoa(size))
	if err != nil {
		return err
	}
	defer peer.Stop()
	peerClient, err := measure.Dial(peer.Services, b.tape, connections)
	if err != nil {
		return err
	}
	defer peerClient.Close()

	// The machine's speed drifts within a second, so the sides take short turns.
	const turns = 30
	n := len(b.tape) / turns
	micros := func(s *measure.Server, c *measure.Client) func() (float64, error) {
		return func() (float64, error) {
			seconds, err := s.CPU(func() error { return c.Replay(n) })
			return seconds * 1e6 / float64(n), err
		}
	}
	sides, err := measure.Interleave(*rounds*turns, micros(ours, ourClient), micros(peer, peerClient))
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
	client, err := measure.Dial(s.Services, b.tape, connections)
	if err != nil {
		return err
	}
	defer client.Close()
	replay := func() error { return client.Replay(len(b.tape)) }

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
