// Command gctune runs one JSON service under gctune and under five settings picked by
// hand, and exits 1 if gctune misses a target. It needs Linux, two CPUs, and 12 GiB.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

var (
	only     = flag.String("only", "", "run one `heap`: small, large, growing or full")
	ballast  = flag.String("ballast", "too", "`when` to run the 10 GiB ballast: too, only or never")
	requests = flag.Int("requests", 8000, "how many requests each side gets of each kind of traffic")
	rate     = flag.Int("rate", 1000, "requests a second of steady traffic")
	child    = flag.String("serve", "", "be the server, under this `setting`")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	chosen := slices.DeleteFunc(slices.Clone(heaps), func(h heap) bool { return *only != "" && *only != h.name })
	if len(chosen) == 0 || *requests < 1000 || *rate < 1 || !slices.Contains([]string{"too", "only", "never"}, *ballast) {
		return errors.New("a flag's value is wrong; see -help")
	}
	if i := slices.IndexFunc(settings, func(s setting) bool { return s.name == *child }); i >= 0 {
		return serve(chosen[0], settings[i])
	}
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return errors.New("unset GOGC and GOMEMLIMIT, which the servers would inherit")
	}
	if err := measure.PinSelf("1"); err != nil {
		return err
	}
	runtime.GOMAXPROCS(2) // one polls, and would keep the other's timers waiting

	var rows []row
	printHeader()
	for _, h := range chosen {
		for _, group := range groups() {
			found, err := compare(h, group)
			if err != nil {
				return err
			}
			printRows(found)
			rows = append(rows, found...)
		}
	}
	return judge(rows)
}

// groups are the settings that run together. The huge ballast leaves memory for no more
// than gctune, which is last in each, and is the yardstick.
func groups() (groups [][]setting) {
	if *ballast != "only" {
		groups = append(groups, slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name == hugeBallast }))
	}
	if *ballast != "never" {
		groups = append(groups, slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.name != hugeBallast && s.name != ours }))
	}
	return groups
}

// warmUp makes enough garbage to fill the limit about once.
var warmUp = load.Plan{Clients: connections, Duration: 2 * time.Second, Timeout: timeout, Threads: 1}

func compare(h heap, group []setting) (rows []row, _ error) {
	var sides []*side
	defer func() {
		for _, s := range sides {
			s.stop()
		}
	}()
	for _, setting := range group {
		s, err := startSide(h, setting)
		if err != nil {
			return nil, err
		}
		sides = append(sides, s)
		if _, err := s.play(warmUp); err != nil {
			return nil, err
		}
	}
	for _, t := range traffics {
		found, err := takeTurns(h, t, sides)
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// takeTurns goes round the sides, so that a slow spell of the machine falls on all. A
// side is charged for all that it does meanwhile, such as a cycle that outlasts its turn.
func takeTurns(h heap, t traffic, sides []*side) ([]row, error) {
	rows := make([]row, len(sides))
	for i, s := range sides {
		rows[i] = row{heap: h, traffic: t.name, setting: s.name, yardstick: &rows[len(sides)-1]}
		if err := s.tally(&rows[i].before); err != nil {
			return nil, err
		}
	}
	turns := *requests / t.turn
	if h.unbroken {
		turns, t.turn = 1, *requests/2
	}
	for range turns {
		for i, s := range sides {
			result, err := s.play(t.plan(t.turn))
			if err != nil {
				return nil, err
			}
			rows[i].results = append(rows[i].results, result)
		}
	}
	for i, s := range sides {
		if err := errors.Join(s.tally(&rows[i].after), rows[i].sum()); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
