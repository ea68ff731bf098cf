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
	server.ReadTimeout, server.WriteTimeout, server.IdleTimeout = 0, 0, 0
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
	size, err := measure.Replay(ours.Services, b.tape, len(b.tape), connections)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	peer, err := measure.Start("0", self, "-fixed", strconv.Itoa(size))
	if err != nil {
		return err
	}
	defer peer.Stop()

	micros := func(s *measure.Server) func() (float64, error) {
		return func() (float64, error) {
			before, errBefore := s.CPU()
			_, err := measure.Replay(s.Services, b.tape, len(b.tape), connections)
			after, errAfter := s.CPU()
			return (after - before) * 1e6 / float64(len(b.tape)), errors.Join(errBefore, err, errAfter)
		}
	}
	sides, err := measure.Interleave(*rounds, micros(ours), micros(peer))
	if err != nil {
		return err
	}
	b.AtMost("Server CPU a request, against a fixed body", sides[0].Over(sides[1]), "x", 1.8,
		fmt.Sprintf("%s; %d bytes", against(sides[0], sides[1], " µs"), size))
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
		_, err := measure.Replay(s.Services, b.tape, len(b.tape), connections)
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
