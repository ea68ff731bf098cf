// Command flight measures what the flight recorder costs, in serve and as net/http
// middleware. It needs Linux and two CPUs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

var (
	rounds = flag.Int("rounds", 7, "how many times to measure each side")
	only   = flag.String("only", "", "run one `part`: serve or middleware")
	binary = flag.String("binary", "", "measure this `evenkeel`, and do not build one")
	child  = flag.String("child", "", "be the net/http server, recording to this `folder`, or \"off\"")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *child != "" {
		return serveHTTP(*child)
	}
	dir, err := os.MkdirTemp("", "evenkeel-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if *binary == "" && *only != "middleware" {
		*binary = filepath.Join(dir, "evenkeel")
		if err := measure.Build(*binary); err != nil {
			return err
		}
	}
	if err := measure.PinSelf("1"); err != nil {
		return err
	}
	runtime.GOMAXPROCS(2) // one polls, and would keep the other's timers waiting

	card := measure.NewScorecard(os.Stdout)
	if *only != "middleware" {
		if err := inServe(card, dir); err != nil {
			return err
		}
	}
	if *only != "serve" {
		return asMiddleware(card, dir)
	}
	return nil
}

func inServe(card *measure.Scorecard, dir string) error {
	book := filepath.Join(dir, "book")
	if out, err := exec.Command(*binary, "delivery", "generate", book).CombinedOutput(); err != nil {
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
		file := filepath.Join(dir, strconv.Itoa(i)+".yaml")
		settings := "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0'}\nlog: {level: warn}\ndelivery: {tariffs: book}\n"
		if err := os.WriteFile(file, []byte(settings+section), 0o600); err != nil {
			return err
		}
		commands[i] = []string{*binary, "serve", "--config", file, "--json"}
	}
	return compare(card, "Delivery quotes in `serve`", commands, requests, 2000)
}

func asMiddleware(card *measure.Scorecard, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	commands := [2][]string{{self, "-child", "off"}, {self, "-child", filepath.Join(dir, "recordings")}}
	return errors.Join(
		compare(card, "net/http, a fixed reply", commands, []tape.Request{{Target: "/fixed"}}, 2000),
		compare(card, "net/http, 500 rows of JSON", commands, []tape.Request{{Target: "/rows"}}, 250))
}
