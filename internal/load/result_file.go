package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatName    = "evenkeel-load"
	formatVersion = 1

	maxResultBytes = 64 << 20
	maxRoutes      = 10_000
)

// ReadResult reads a result that was saved as JSON. It refuses a newer version,
// and one whose accounts do not add up.
func ReadResult(from io.Reader) (*Result, error) {
	// PowerShell's > writes UTF-16.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxResultBytes+1))
	if err != nil {
		return nil, err
	}
	var header struct {
		Format  string
		Version int
	}
	switch err := json.Unmarshal(text, &header); {
	case len(text) > maxResultBytes:
		return nil, errors.New("this is over 64 MiB, so it is not the result of a load test")
	case err != nil:
		return nil, fmt.Errorf("this is not the JSON that --json or --save writes: %w", err)
	case header.Format != formatName || header.Version < 1:
		return nil, errors.New("this is not the result of a load test; write one with --json or --save")
	case header.Version > formatVersion:
		return nil, fmt.Errorf("this result is of version %d, and only %d can be read; upgrade Evenkeel", header.Version, formatVersion)
	}
	r := newResult()
	if err := json.Unmarshal(text, r); err != nil {
		return nil, fmt.Errorf("the result is damaged: %w", err)
	}
	if !r.sound() {
		return nil, errors.New("the result is damaged: its figures do not add up")
	}
	return r, nil
}

func (r *Result) sound() bool {
	steps, longest := r.Timeline.StepMillis/shortestStep.Milliseconds(), 2*maxDuration
	if steps < 1 || bits.OnesCount64(uint64(steps)) != 1 || r.Timeline.StepMillis > longest.Milliseconds()/maxIntervals*2 ||
		r.Timeline.StepMillis%shortestStep.Milliseconds() != 0 || len(r.Timeline.Intervals) > maxIntervals ||
		len(r.Routes) > maxRoutes || !r.balances() {
		return false
	}
	times := []float64{r.Seconds, r.ReplySeconds}
	for _, stage := range r.Test.Rate {
		times = append(times, stage.Seconds)
	}
	if storm := r.Test.Storm; storm != nil {
		times = append(times, storm.At, storm.Seconds)
	}
	for _, s := range times {
		if s < 0 || s > longest.Seconds() {
			return false
		}
	}
	whole := sum(r.Timeline.Intervals)
	return whole.balances() && whole.Counts == r.Counts
}
