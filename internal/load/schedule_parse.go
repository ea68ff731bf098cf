package load

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseSchedule reads a rate, such as 5000, a ramp, such as 100..5000, or stages
// with their lengths, such as 1k:10s,1k..5k:1m. A lone stage may leave its
// length to d.
func ParseSchedule(text string, d time.Duration) (Schedule, error) {
	var schedule Schedule
	for part := range strings.SplitSeq(text, ",") {
		rates, length, timed := strings.Cut(part, ":")
		if !timed && strings.Contains(text, ",") {
			return nil, errors.New("each of several stages needs its length, as in 1000:10s,2000:10s; write a number with no commas")
		}
		first, last, ramps := strings.Cut(rates, "..")
		if !ramps {
			last = first
		}
		from, err := ParseRate(first)
		if err != nil {
			return nil, err
		}
		to, err := ParseRate(last)
		if err == nil && timed {
			d, err = parseLength(length)
		}
		if err != nil {
			return nil, err
		}
		schedule = append(schedule, Stage{from, to, d.Seconds()})
	}
	return schedule, nil
}

// ParseRate reads requests a second: 5000, 5k, 5000/s or 300/m.
func ParseRate(text string) (float64, error) {
	number, per, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "/")
	number, thousands := strings.CutSuffix(number, "k")
	rate, err := strconv.ParseFloat(number, 64)
	period := map[string]float64{"": 1, "s": 1, "1s": 1, "m": 60, "min": 60, "h": 3600}[per]
	if err != nil || period == 0 || !(rate >= 0) || rate > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a rate such as 5000, 5k or 300/m", text)
	}
	if thousands {
		rate *= 1000
	}
	return rate / period, nil
}

// ParseStorm reads a factor, a length and perhaps a start: 20x:5s, or 20x:5s@10s.
// With no start, a third of the calm of a test of length d comes before it.
func ParseStorm(text string, d time.Duration) (*Storm, error) {
	shape, start, placed := strings.Cut(text, "@")
	times, length, _ := strings.Cut(shape, ":")
	factor, err := strconv.ParseFloat(strings.TrimRight(times, "xX "), 64)
	lasts, lengthErr := parseLength(length)
	at := ((d - lasts) / 3).Truncate(shortestStep)
	if placed && err == nil {
		at, err = parseLength(start)
	}
	if err != nil || lengthErr != nil || !(factor > 1) || math.IsInf(factor, 0) {
		return nil, fmt.Errorf("%q is not a storm such as 20x:5s, or 20x:5s@10s to say when it starts", text)
	}
	return &Storm{factor, at.Seconds(), lasts.Seconds()}, nil
}

func parseLength(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a length of time such as 50ms or 10s", text)
	}
	return d, nil
}
