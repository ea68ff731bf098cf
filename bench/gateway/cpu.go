package main

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/bench/internal/proxies"
)

const (
	replySize   = 1024
	connections = 64
)

func serveFixed() error {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("{\"services\":\"http://%s\"}\n", ln.Addr())
	body := bytes.Repeat([]byte{'x'}, replySize)
	return fasthttp.Serve(ln, func(ctx *fasthttp.RequestCtx) {
		ctx.SetContentType("application/json")
		ctx.Response.SetBodyRaw(body)
	})
}

// cpu gives the proxies one CPU, and the client and the back end the other. The
// gateway has its defaults, so shed, metrics and request ids are all at work.
func (b *bench) cpu() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	backend, err := measure.Start("1", self, "-backend")
	if err != nil {
		return err
	}
	defer backend.Stop()
	ours, err := b.serve("0", fmt.Sprintf("to: [%q]", backend.Services), "")
	if err != nil {
		return err
	}
	defer ours.Stop()

	sides := []func() (float64, error){microsEach(ours.Gateway, ours.CPU)}
	for _, peer := range proxies.All {
		proxy, err := proxies.Start(peer, proxies.Options{Backend: strings.TrimPrefix(backend.Services, "http://"), CPUs: "0"})
		if err != nil {
			return err
		}
		defer proxy.Stop()
		sides = append(sides, microsEach("http://"+proxy.Addr, proxy.CPU))
	}
	if err := measure.PinSelf("1"); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	series, err := measure.Interleave(*rounds, sides...)
	if err != nil {
		return err
	}

	limits := map[string]float64{proxies.Traefik.Name: 0.7, proxies.Nginx.Name: 2.5}
	for i, peer := range proxies.All {
		version, _ := peer.Version() // it has run
		name, ratio := "CPU a proxied 1 KB reply, against "+peer.Name+" "+version, series[0].Over(series[i+1])
		if from := measure.Against(series[0], series[i+1], " µs"); limits[peer.Name] > 0 {
			b.AtMost(name, ratio, "x", limits[peer.Name], from)
		} else {
			b.Note(name, ratio, "x", from)
		}
	}
	return nil
}

// microsEach returns a round: new connections, a warm-up, and then the requests that count.
func microsEach(url string, cpu func(func() error) (float64, error)) func() (float64, error) {
	return func() (float64, error) {
		client, err := measure.Dial(url, []string{"/listings/42?view=full"}, connections)
		if err != nil {
			return 0, err
		}
		defer client.Close()
		if err := client.Replay(*requests / 10); err != nil {
			return 0, err
		}
		seconds, err := cpu(func() error { return client.Replay(*requests) })
		if err == nil && client.MeanSize() != replySize {
			err = fmt.Errorf("replies from %s have %d bytes", url, client.MeanSize())
		}
		return seconds * 1e6 / float64(*requests), err
	}
}
