package load

import (
	"fmt"
	"math"
	"slices"
)

// The kinds of [Warning].
const (
	GeneratorBound = "generator-bound"
	SmallTape      = "small-tape"
	ClosedStall    = "closed-stall"
	WarmingUp      = "warming-up"
	FewSamples     = "few-samples"
)

// A Warning is a reason to doubt a result. Its message ends with the mend.
type Warning struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func (r *Result) warnings(slo SLO) []Warning {
	return slices.DeleteFunc([]Warning{
		{GeneratorBound, r.generatorBound()},
		{SmallTape, r.smallTape()},
		{ClosedStall, r.closedStall()},
		{WarmingUp, r.warmingUp()},
		{FewSamples, r.fewSamples(slo)},
	}, func(w Warning) bool { return w.Message == "" })
}

func (r *Result) warning(kind string) (Warning, bool) {
	if i := slices.IndexFunc(r.Warnings, func(w Warning) bool { return w.Kind == kind }); i >= 0 {
		return r.Warnings[i], true
	}
	return Warning{}, false
}

func (r *Result) generatorBound() string {
	const (
		morePower = "Give it more --threads or a machine of its own, or run it on several and join the runs with `load merge`."
		// A busy machine holds any thread back for some milliseconds now and then.
		usualLag, worstLag = 2.0, 25.0
	)
	g, unsent := &r.Generator, r.Errors[NeverSent]
	late := func(lag, floor, latency float64) bool { return lag > floor && lag > latency/10 }
	switch {
	case r.Errors[NoSockets] > 0:
		return fmt.Sprintf("The generator ran out of sockets, and %s requests were never sent. Raise `ulimit -n`, or lower --max-in-flight or --clients.",
			FormatCount(r.Errors[NoSockets]))
	case r.Errors[NoPorts] > 0:
		return fmt.Sprintf("The generator ran out of local ports, and %s requests were never sent. Keep connections alive, widen the range of ports, or use several machines.",
			FormatCount(r.Errors[NoPorts]))
	case g.PeakInFlight >= g.MaxInFlight && g.Queued+unsent > r.Requests/100:
		return fmt.Sprintf("The generator reached its limit of %s requests under way, so %s went late and %s were never sent. Their waits count as latency, but the target saw less than the full load. Raise --max-in-flight, or lower the rate or --timeout.",
			FormatCount(g.MaxInFlight), FormatCount(g.Queued), FormatCount(unsent))
	case unsent > 0 && !r.Interrupted, late(g.Lag.P50, usualLag, r.Latency.P50), late(g.Lag.P99, worstLag, r.Latency.P99):
		behind := FormatMillis(g.Lag.P99) + " at p99"
		if unsent > 0 {
			behind += ", and " + FormatCount(unsent) + " requests were never sent"
		}
		return fmt.Sprintf("The generator fell behind its schedule by %s. That delay counts as latency, and is not the target's. %s", behind, morePower)
	case g.Busy > 0.9 && r.Seconds >= 0.5:
		return fmt.Sprintf("The generator used %s of the CPU that it has, so the target may be faster than this. %s", FormatShare(min(g.Busy, 1)), morePower)
	}
	return ""
}

// smallTape allows for a log, whose own repeats are those of real traffic.
func (r *Result) smallTape() string {
	const mostPasses, mostRepeats, ample = 3, 20, 100_000
	tape, sent := r.Tape, r.Requests-r.NeverSent
	if tape == nil || tape.Distinct == 0 || tape.Distinct >= ample ||
		sent < mostPasses*int64(max(tape.Requests, tape.Distinct)) && sent < mostRepeats*int64(tape.Distinct) {
		return ""
	}
	return fmt.Sprintf("Each of the tape's %s distinct requests was sent about %s times, so caches may have answered most of them. Use a tape of %s or more, or vary its requests with {{random 1 1000000}}.",
		FormatCount(tape.Distinct), FormatCount(sent/int64(tape.Distinct)), FormatCount(min(sent, ample)))
}

func (r *Result) closedStall() string {
	s := r.Stalls
	if s == nil {
		return ""
	}
	mend := fmt.Sprintf("A client that waits sends nothing, so the percentiles miss all that real users would have sent meanwhile. Run an open test, with --rate %.0f.",
		max(0.8*r.Rates.Answered, 1))
	if s.LongestSeconds*1000 >= 4*r.Latency.P90 && s.Seconds > r.ReplySeconds/1000 {
		return fmt.Sprintf("Nothing was answered for %s, from %s on, and stalls took %s of the test. %s",
			FormatSeconds(s.LongestSeconds), FormatSeconds(math.Round(s.LongestAt*10)/10), FormatShare(min(s.Seconds/r.ReplySeconds, 1)), mend)
	}
	// A stall may hold only some of the clients, as a lock or one bad replica does.
	all := r.NotGood()
	all.add(r.Histograms.Good)
	slow := max(shortestStall, 10*r.Overall().At(99))
	if share := all.timeFrom(slow) / all.timeFrom(0); share > 0.05 {
		return fmt.Sprintf("The clients spent %s of their time in requests that stalled for up to %s, too few to show at p99. %s",
			FormatShare(share), FormatMillis(r.Latency.Max), mend)
	}
	return ""
}

func (r *Result) warmingUp() string {
	cold, found := r.coldStart()
	if !found {
		return ""
	}
	mend := fmt.Sprintf("Unless the cold start is what you want to measure, add --warm-up %.0fs.", math.Ceil(cold.seconds+r.Test.WarmUpSeconds))
	if cold.seconds > r.Seconds/2 {
		mend = "It may be falling still: run for longer, with --warm-up."
	}
	return fmt.Sprintf("Latency took %s to settle: the median was %s until then, and %s at the end. %s",
		FormatSeconds(cold.seconds), FormatMillis(Millis(cold.before)), FormatMillis(Millis(cold.after)), mend)
}

// SamplesFor returns how many requests a percentile needs, for five to lie beyond it.
func SamplesFor(percentile float64) int64 { return int64(math.Round(5 * 100 / (100 - percentile))) }

// fewSamples looks at p99, or at a higher percentile that the SLO names.
func (r *Result) fewSamples(slo SLO) string {
	highest := 99.0
	for _, c := range slo {
		if c.percentile < 100 {
			highest = max(highest, c.percentile)
		}
	}
	samples := r.Requests
	if r.OK > 0 {
		samples -= r.Histograms.Failed.Count()
	}
	if dead := r.Failed > 0 && r.Failed == r.Requests; dead || samples >= SamplesFor(highest) {
		return ""
	}
	return fmt.Sprintf("p%g rests on %s requests, and needs at least %s. Run for longer, or at a higher rate.",
		highest, FormatCount(samples), FormatCount(SamplesFor(highest)))
}
