// Command gctune runs one JSON service under gctune and under five settings picked by
// hand, and exits 1 if gctune misses a target. It needs Linux, two CPUs, and 12 GiB.
package main

import (
	"errors"
	"flag"
	"os"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

var (
	ballast  = flag.String("ballast", "too", "`when` to run the 10 GiB ballast: too, only or never")
	requests = flag.Int("requests", 8000, "how many requests each side gets of each kind of traffic")
	rate     = flag.Int("rate", 1000, "requests a second of steady traffic")
)

type bench struct {
	measure.Bench
	rows []row
}

func main() {
	b := new(bench)
	suite := measure.Suite{Rounds: 1, NoBinary: true, Roles: map[string]func(string) error{}, SetUp: setUp, Finish: b.report}
	for _, h := range heaps {
		suite.Parts = append(suite.Parts, measure.Part{Name: h.name, Run: func() error { return b.measure(h) }})
		suite.Roles[h.name] = func(name string) error {
			return serve(h, settings[slices.IndexFunc(settings, func(s setting) bool { return s.name == name })])
		}
	}
	b.Main(suite)
}

func setUp() error {
	if *requests < 1000 || *rate < 1 || !slices.Contains([]string{"too", "only", "never"}, *ballast) {
		return errors.New("a flag's value is wrong; see -help")
	}
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return errors.New("unset GOGC and GOMEMLIMIT, which the servers would inherit")
	}
	return measure.BeTheLoad()
}

func (b *bench) measure(h heap) error {
	for _, group := range groups() {
		found, err := compare(h, group)
		if err != nil {
			return err
		}
		b.rows = append(b.rows, found...)
	}
	return nil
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
