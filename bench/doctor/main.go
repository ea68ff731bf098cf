// Command doctor runs "evenkeel doctor" on real programs under load, follows its advice
// where a setting allows, and puts the gain that it predicted beside the one measured.
// It exits 1 if a target is missed. It needs Linux, two CPUs, and caddy, prometheus and
// etcd on the PATH.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/doctor"
)

const (
	captureSeconds = 10
	turnSeconds    = 2
)

type bench struct {
	measure.Bench
	said []string // a row of Markdown for each program
}

func main() {
	b := new(bench)
	var parts []measure.Part
	for _, p := range programs {
		parts = append(parts, measure.Part{Name: p.part, Run: func() error { return b.examine(p) }})
	}
	b.Main(measure.Suite{Rounds: 3, Parts: parts, Finish: func() error {
		b.Printf("\n| | State | Findings |\n|---|---|---|\n%s\n", strings.Join(b.said, "\n"))
		return nil
	}})
}

func (b *bench) examine(p program) error {
	asItComes, err := b.start(p)
	if err != nil {
		return err
	}
	var report *doctor.Report
	var took time.Duration
	err = together(
		func() error { _, err := b.load(asItComes, captureSeconds+1); return err },
		func() (err error) { report, took, err = b.consult(asItComes, captureSeconds); return err })
	if asItComes.Stop(); err != nil {
		return err
	}
	b.said = append(b.said, fmt.Sprintf("| %s | %s | %s |", p.name, report.State, listFindings(report)))
	analysis := took.Seconds() - captureSeconds
	b.AtMost(p.name+": analysis, against the capture", measure.Series{analysis / captureSeconds}, "x", 1, fmt.Sprintf("%.1f s for %d s", analysis, captureSeconds))

	if err := b.captureCost(p); err != nil {
		return err
	}
	advised := slices.IndexFunc(report.Findings, func(f doctor.Finding) bool { return f.Setting != "" && f.GainOf == doctor.OfCPU })
	if advised < 0 {
		return nil
	}
	return b.follow(p, report.Findings[advised])
}

// twins starts two copies of one age, the second with those NAME=VALUE. It loads them
// until their heaps have grown, since the first touch of a page is paid only once.
func (b *bench) twins(p program, environment ...string) (one, other *server, stop func(), err error) {
	if one, err = b.start(p); err != nil {
		return nil, nil, nil, err
	}
	if other, err = b.start(p, environment...); err != nil {
		one.Stop()
		return nil, nil, nil, err
	}
	stop = func() { one.Stop(); other.Stop() }
	if _, _, err = b.sideBySide(one, other); err != nil {
		stop()
	}
	return one, other, stop, err
}

func (b *bench) captureCost(p program) error {
	plain, watched, stop, err := b.twins(p)
	if err != nil {
		return err
	}
	defer stop()
	var without, with measure.Series
	if err := together(
		func() error { _, _, err := b.consult(watched, b.Rounds*turnSeconds+2); return err },
		func() (err error) {
			time.Sleep(time.Second) // until the profile and the trace are running
			without, with, err = b.sideBySide(plain, watched)
			return err
		},
	); err != nil {
		return err
	}
	b.Note(plain.name+": CPU a request during a capture", with.Over(without), "x", measure.Against(with, without, " µs"))
	return nil
}

func (b *bench) follow(p program, f doctor.Finding) error {
	sick, mended, stop, err := b.twins(p, f.Setting)
	if err != nil {
		return err
	}
	defer stop()
	before, after, err := b.sideBySide(sick, mended)
	if err != nil {
		return err
	}
	gain := 1 - after.Over(before).Median()
	apart := max(gain, f.GainShare) / max(min(gain, f.GainShare), 1e-3)
	b.AtMost(fmt.Sprintf("%s: predicted and measured gain of `%s`, apart by", sick.name, f.Setting), measure.Series{apart}, "x", 2,
		fmt.Sprintf("%.0f%% of the CPU predicted, %.0f%% measured; %s", 100*f.GainShare, 100*gain, measure.Against(after, before, " µs")))
	return nil
}

func listFindings(r *doctor.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("`%s` (%s)", f.Kind, f.Severity))
	}
	return strings.Join(all, ", ")
}

func (b *bench) consult(s *server, seconds int) (r *doctor.Report, took time.Duration, _ error) {
	began := time.Now()
	out, _, err := measure.RunOn(measure.LoadCPU, b.Binary, "doctor", s.Admin, "--json", "--seconds", strconv.Itoa(seconds))
	if err != nil {
		return nil, 0, err
	}
	took = time.Since(began)
	err = json.Unmarshal(out, &r)
	return r, took, err
}

// load keeps the server busy, and returns how many requests it answered.
func (b *bench) load(s *server, seconds int) (float64, error) {
	result, err := b.Generator().Run(s.Services+s.path, slices.Concat(s.flags, []string{"--clients", "16", "--duration", fmt.Sprint(seconds, "s")})...)
	if err != nil {
		return 0, err
	}
	return float64(result.OK), result.Err()
}

// turn returns the microseconds of CPU that a request takes.
func (b *bench) turn(s *server) (float64, error) {
	var requests float64
	seconds, err := s.CPU(func() (err error) {
		requests, err = b.load(s, turnSeconds)
		return err
	})
	return seconds / requests * 1e6, err
}

// sideBySide loads two servers at once, on the CPU that they share. A machine's speed
// moves by more from one second to the next than the gains that are measured here.
func (b *bench) sideBySide(one, other *server) (ofOne, ofOther measure.Series, err error) {
	ofOne, ofOther = make(measure.Series, b.Rounds), make(measure.Series, b.Rounds)
	for i := 0; i < b.Rounds && err == nil; i++ {
		err = together(
			func() (err error) { ofOne[i], err = b.turn(one); return err },
			func() (err error) { ofOther[i], err = b.turn(other); return err })
	}
	return ofOne, ofOther, err
}

func together(a, b func() error) error {
	done := make(chan error)
	go func() { done <- a() }()
	return errors.Join(b(), <-done)
}
