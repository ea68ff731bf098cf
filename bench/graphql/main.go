// Command graphql measures a page of 50 listings through the gateway, gqlgen and
// Apollo Server, and exits 1 if a target is missed. It needs Linux, two CPUs and Node.js.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var keep = flag.String("peers", "", "build the peers in this `folder`, unless they are there")

const page = `{"variables":{"n":50},"query":"query Page($n: Int!) { listings(limit: $n) { id title price town ` +
	`seller { id name rating { stars reviews } } delivery { provider price days } } }"}`

func main() {
	b := new(bench)
	b.Main(measure.Suite{Rounds: 5, Parts: []measure.Part{{Name: "page", Run: b.page}}})
}

func (b *bench) page() error {
	dir := cmp.Or(*keep, b.Dir)
	if _, err := os.Stat(filepath.Join(dir, "gqlgen", "peer")); err != nil {
		if err := lay(dir); err != nil {
			return err
		}
	}
	if err := measure.PinSelf(measure.LoadCPU); err != nil {
		return err
	}
	backend := startBackend(&b.calls)
	defer backend.Close()
	all, err := b.commands(dir, backend.URL)
	if err != nil {
		return err
	}
	var servers []*measure.Server
	for _, command := range all {
		s, err := measure.Start(measure.ServerCPU, command...)
		if err != nil {
			return err
		}
		defer s.Stop()
		servers = append(servers, s)
	}
	return b.compare(servers)
}

type bench struct {
	measure.Bench
	calls  atomic.Int64
	answer []byte // the first server's
}

func (b *bench) compare(servers []*measure.Server) error {
	const pages, warmUp = 400, 4000 // for Node to have compiled, and every heap to have grown
	var sides []func() (float64, error)
	calls := make([]measure.Series, len(servers))
	for i, s := range servers {
		if err := errors.Join(b.expectTheSame(s), b.send(s, warmUp)); err != nil {
			return err
		}
		sides = append(sides, func() (float64, error) {
			before := b.calls.Load()
			seconds, err := s.CPU(func() error { return b.send(s, pages) })
			calls[i] = append(calls[i], float64(b.calls.Load()-before)/pages)
			return seconds * 1e6 / pages, err
		})
	}
	cpu, err := measure.Interleave(b.Rounds, sides...)
	if err != nil {
		return err
	}
	b.AtMost("Back-end calls a page", calls[0], "", 4, fmt.Sprintf("gqlgen makes %s, and Apollo Server %s", calls[1].Format(""), calls[2].Format("")))
	b.AtMost("CPU a page, against gqlgen with data loaders", cpu[0].Over(cpu[1]), "x", 0.5, measure.Against(cpu[0], cpu[1], " µs"))
	b.AtMost("CPU a page, against Apollo Server", cpu[0].Over(cpu[2]), "x", 0.1, measure.Against(cpu[0], cpu[2], " µs"))
	b.Chart(measure.Chart{File: "graphql", Title: "CPU a page of 50 listings", Unit: " µs", Sides: []measure.Side{
		{Name: "Evenkeel", Series: cpu[0], Ours: true}, {Name: "gqlgen", Series: cpu[1]}, {Name: "Apollo Server", Series: cpu[2]},
	}})
	return nil
}

func (b *bench) send(s *measure.Server, pages int) error {
	result, err := b.Generator().Run(s.Gateway+"/graphql", "--clients", "16", "--requests", fmt.Sprint(pages),
		"-X", "POST", "-H", "Content-Type: application/json", "--body", page, "--expect-body", string(b.answer))
	if err != nil {
		return err
	}
	return result.Err()
}

func (b *bench) expectTheSame(s *measure.Server) error {
	resp, err := http.Post(s.Gateway+"/graphql", "application/json", strings.NewReader(page))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if answer = bytes.TrimSpace(answer); b.answer == nil {
		b.answer = answer
	}
	if !bytes.Equal(answer, b.answer) || bytes.Contains(answer, []byte("null")) {
		return fmt.Errorf("the answers differ, or lack something:\n%.400s\n%.400s", b.answer, answer)
	}
	return err
}
