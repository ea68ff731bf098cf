package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

const (
	costSeconds = 3
	costLength  = "3s"
	connections = "64"
)

// A side returns how many good replies it got, and what its whole process used.
type side func() (replies float64, usage measure.Usage, err error)

// race returns each side's thousands of requests for a CPU-second, and for a second.
func (b *bench) race(sides ...side) (perCPU, perSecond []measure.Series, err error) {
	perSecond = make([]measure.Series, len(sides))
	var turns []func() (float64, error)
	for i, run := range sides {
		turns = append(turns, func() (float64, error) {
			replies, usage, err := run()
			perSecond[i] = append(perSecond[i], replies/costSeconds/1000)
			return replies / usage.CPUSeconds / 1000, err
		})
	}
	perCPU, err = measure.Interleave(b.Rounds, turns...)
	return perCPU, perSecond, err
}

func (b *bench) closed(url string) error {
	perCPU, perSecond, err := b.race(b.evenkeel(url, "--clients", connections), wrk(url))
	if err != nil {
		return err
	}
	b.AtLeast("Requests a CPU-second, closed, against wrk", perCPU[0].Over(perCPU[1]), "x", 0.9, measure.Against(perCPU[0], perCPU[1], "k"))
	b.Note("The rate that it finds, against wrk's", perSecond[0].Over(perSecond[1]), "x", measure.Against(perSecond[0], perSecond[1], "k/s"))
	b.chart("load-closed", "closed", "wrk", perCPU)
	return nil
}

func (b *bench) open(url string) error {
	for _, rate := range []int{5000, 10_000} {
		name := fmt.Sprintf("Requests a CPU-second, open at %s/s", load.FormatCount(rate))
		ours := b.evenkeel(url, "--rate", strconv.Itoa(rate))
		perCPU, _, err := b.race(ours, b.vegeta(url, rate))
		switch {
		case err == nil:
			b.AtLeast(name+", against vegeta", perCPU[0].Over(perCPU[1]), "x", 4, measure.Against(perCPU[0], perCPU[1], "k"))
			if rate == 5000 {
				b.chart("load-open", "open at 5,000/s", "vegeta", perCPU)
			}
		case errors.Is(err, errBehind) && rate > 5000: // a ratio to a peer that has collapsed would flatter
			if perCPU, _, err = b.race(ours); err != nil {
				return err
			}
			b.Note(name, perCPU[0], "k", errBehind.Error())
		default:
			return err
		}
	}
	return nil
}

func (b *bench) chart(file, test, peer string, perCPU []measure.Series) {
	b.Chart(measure.Chart{File: file, Title: "Requests a CPU-second, " + test, Unit: "k", MoreIsBetter: true, Sides: []measure.Side{
		{Name: "evenkeel load", Series: perCPU[0], Ours: true}, {Name: peer, Series: perCPU[1]},
	}})
}

func (b *bench) evenkeel(url string, flags ...string) side {
	return func() (float64, measure.Usage, error) {
		result, usage, err := b.Generator().Cost(url, append(flags, "--duration", costLength)...)
		if err != nil {
			return 0, usage, err
		}
		return float64(result.OK), usage, result.Err()
	}
}

var wrkCount = regexp.MustCompile(`(\d+) requests in`)

func wrk(url string) side {
	return func() (float64, measure.Usage, error) {
		out, usage, err := measure.RunOn(measure.LoadCPU, "wrk", "--threads", "1", "--connections", connections, "--duration", costLength, url)
		count := wrkCount.FindSubmatch(out)
		if count == nil || bytes.Contains(out, []byte("errors")) || bytes.Contains(out, []byte("Non-2xx")) {
			return 0, usage, cmp.Or(err, fmt.Errorf("wrk printed:\n%s", out))
		}
		replies, err := strconv.ParseFloat(string(count[1]), 64)
		return replies, usage, err
	}
}

var errBehind = errors.New("vegeta did not hold this rate")

// vegeta is charged for its attack alone, with no bodies kept, and not for its report.
func (b *bench) vegeta(url string, rate int) side {
	targets, results := filepath.Join(b.Dir, "targets"), filepath.Join(b.Dir, "results")
	return func() (float64, measure.Usage, error) {
		if err := os.WriteFile(targets, []byte("GET "+url+"\n"), 0o600); err != nil {
			return 0, measure.Usage{}, err
		}
		_, usage, err := measure.RunOn(measure.LoadCPU, "vegeta", "attack", "-targets", targets, "-output", results,
			"-rate", strconv.Itoa(rate), "-duration", costLength, "-max-body", "0")
		if err != nil {
			return 0, usage, err
		}
		out, err := exec.Command("vegeta", "report", "-type", "json", results).Output()
		var report struct{ Requests, Success float64 }
		if err == nil {
			err = json.Unmarshal(out, &report)
		}
		good := report.Requests * report.Success
		if err == nil && good < 0.99*float64(rate*costSeconds) {
			err = errBehind
		}
		return good, usage, err
	}
}
