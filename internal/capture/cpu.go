package capture

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/google/pprof/profile"
)

// CPUProfile takes one, over a whole number of seconds.
func (p *Port) CPUProfile(ctx context.Context, seconds int) (taken *profile.Profile, err error) {
	err = p.get(ctx, "profile", "seconds="+strconv.Itoa(seconds), time.Duration(seconds)*time.Second, func(r io.Reader) error {
		if taken, err = ParseProfile(r); err != nil || len(taken.SampleType) != 2 {
			return errNotCPUProfile
		}
		return nil
	})
	return taken, err
}

var errNotCPUProfile = errors.New("the reply is not a Go CPU profile")

// collectorRoots are the functions under which all of the collector's work is done.
var collectorRoots = []string{"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.bgsweep", "runtime.gcStart", "runtime._GC"}

// cpuTime returns all the time in a CPU profile, and the collector's part of it.
func cpuTime(p *profile.Profile) (all, collector time.Duration) {
	inCollector := func(at *profile.Location) bool {
		return slices.ContainsFunc(at.Line, func(l profile.Line) bool {
			return l.Function != nil && slices.Contains(collectorRoots, l.Function.Name)
		})
	}
	for _, sample := range p.Sample {
		spent := time.Duration(sample.Value[1])
		all += spent
		if slices.ContainsFunc(sample.Location, inCollector) {
			collector += spent
		}
	}
	return all, collector
}
