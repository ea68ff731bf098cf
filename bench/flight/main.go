// Command flight measures what the flight recorder costs, in serve and as net/http
// middleware. It needs Linux and two CPUs.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

type bench struct{ measure.Bench }

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 7,
		Roles:  map[string]func(string) error{"net/http": serveHTTP},
		SetUp:  measure.BeTheLoad,
		Parts:  []measure.Part{{Name: "serve", Run: b.inServe}, {Name: "middleware", Run: b.asMiddleware}},
	})
}

func (b *bench) inServe() error {
	book := filepath.Join(b.Dir, "book")
	if out, err := exec.Command(b.Binary, "delivery", "generate", book).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	paths, err := os.ReadFile(filepath.Join(book, sample.TapeFile))
	if err != nil {
		return err
	}
	var requests []tape.Request
	for path := range strings.FieldsSeq(string(paths)) {
		requests = append(requests, tape.Request{Target: path})
	}
	var commands [2][]string
	for i, section := range []string{"", "flight: {}\n"} {
		file, err := b.Configure(strconv.Itoa(i), section+"delivery: {tariffs: book}")
		if err != nil {
			return err
		}
		commands[i] = []string{b.Binary, "serve", "--config", file, "--json"}
	}
	return b.compare("Delivery quotes in `serve`", commands, requests, 2000)
}

func (b *bench) asMiddleware() error {
	commands := [2][]string{measure.Role("net/http", "off"), measure.Role("net/http", filepath.Join(b.Dir, "recordings"))}
	return errors.Join(
		b.compare("net/http, a fixed reply", commands, []tape.Request{{Target: "/fixed"}}, 2000),
		b.compare("net/http, 500 rows of JSON", commands, []tape.Request{{Target: "/rows"}}, 250))
}
