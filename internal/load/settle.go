package load

import "time"

// slowerThan returns the median above which an interval is not like the usual ones.
func slowerThan(usual Distribution) time.Duration {
	const jitter = 3 * time.Millisecond
	return max(2*usual.At(50), usual.At(90)*5/4, usual.At(50)+jitter)
}

// settles returns the index of the first interval from which all are well for
// a second, or to the end. It passes over those with no requests.
func settles(intervals []Interval, step time.Duration, well func(*Interval) bool) (index int, found bool) {
	for i := range intervals {
		switch {
		case intervals[i].Requests == 0:
		case !well(&intervals[i]):
			found = false
		case !found:
			index, found = i, true
		}
		if found && time.Duration(i+1-index)*step >= time.Second {
			break
		}
	}
	return index, found
}

type coldStart struct {
	seconds       float64
	before, after time.Duration // medians
}

// coldStart holds the start of a test against its last quarter, or that of the
// part before the load first eases.
func (r *Result) coldStart() (coldStart, bool) {
	const fewest, shortest = 5, 500 * time.Millisecond
	intervals, step := r.scheduled(), r.Timeline.Step()
	intervals = intervals[:min(len(intervals), r.Timeline.index(r.Test.untilEasing()))]
	last := sum(intervals[len(intervals)*3/4:])
	if last.OK < fewest {
		return coldStart{}, false
	}
	usual := last.Histograms.Good
	limit := Millis(slowerThan(usual))
	index, _ := settles(intervals, step, func(i *Interval) bool { return i.Latency.P50 <= limit })
	cold := sum(intervals[:index])
	found := coldStart{(time.Duration(index) * step).Seconds(), cold.Overall().At(50), usual.At(50)}
	// A stall soon after a good start is no cold start.
	startsSlow := len(intervals) > 0 && (intervals[0].Requests == 0 || intervals[0].Latency.P50 > limit)
	return found, startsSlow && time.Duration(index)*step >= shortest && Millis(found.before) > limit
}

func (t *Test) untilEasing() time.Duration {
	if t.Storm != nil {
		return seconds(t.Storm.At)
	}
	for i, stage := range t.Rate {
		if stage.To < stage.From || i > 0 && stage.From < t.Rate[i-1].To {
			return t.Rate[:i].Duration()
		}
	}
	return never
}

// Recovery is how a target came back from a storm, or from a step up and down again.
type Recovery struct {
	Recovered bool    `json:"recovered"`
	Seconds   float64 `json:"seconds"` // from the end of the surge; if it never recovered, to the end of the test
	SurgeFrom float64 `json:"surge_from_seconds"`
	SurgeTo   float64 `json:"surge_to_seconds"`
}

// recovery finds when new requests fared as they had before the surge.
func (r *Result) recovery() *Recovery {
	const errorMargin = 0.02
	from, to := r.Test.surge()
	intervals, step := r.scheduled(), r.Timeline.Step()
	first := r.Timeline.index(to + step - 1)
	if to == 0 || first >= len(intervals) {
		return nil
	}
	calm := r.Timeline.index(from)
	before := sum(intervals[calm/2 : max(calm, 1)]) // clear of a cold start
	limit := Millis(slowerThan(before.Overall()))
	index, found := settles(intervals[first:], step, func(i *Interval) bool {
		return i.OK > 0 && i.Latency.P50 <= limit && i.ErrorShare() <= 2*before.ErrorShare()+errorMargin
	})
	recovery := &Recovery{Recovered: found, SurgeFrom: from.Seconds(), SurgeTo: to.Seconds()}
	if !found {
		recovery.Seconds = r.Seconds - to.Seconds()
	} else if index > 0 {
		recovery.Seconds = (time.Duration(first+index)*step - to).Seconds()
	}
	return recovery
}

// surge returns when the rate left that of a steady first stage, and when it
// was back there. Both are zero if it never did.
func (t *Test) surge() (from, to time.Duration) {
	if t.Storm != nil {
		return seconds(t.Storm.At), seconds(t.Storm.End())
	}
	if len(t.Rate) == 0 || t.Rate[0].From != t.Rate[0].To || t.Rate[0].From == 0 {
		return 0, 0
	}
	for i, stage := range t.Rate {
		switch above := max(stage.From, stage.To) > t.Rate[0].From; {
		case above && from == 0:
			from = t.Rate[:i].Duration()
		case !above && from > 0:
			return from, t.Rate[:i].Duration()
		}
	}
	return 0, 0
}
