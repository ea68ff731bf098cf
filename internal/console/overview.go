package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// recentFrames is how many the figures beside the charts are taken over.
const recentFrames = 10

// figures describe a tally. Counts are for each second, and errors leave out what was shed.
type figures struct {
	Rate   float32  `json:"rate"`
	Errors float32  `json:"errors"`
	Shed   float32  `json:"shed"`
	P50    *float64 `json:"p50"`
	P99    *float64 `json:"p99"`
}

func figuresOf(t tally, seconds float64) figures {
	seconds = cmp.Or(seconds, 1)
	return figures{float32(t.requests / seconds), float32(max(t.failed-t.shed, 0) / seconds), float32(t.shed / seconds), t.quantile(0.5), t.quantile(0.99)}
}

type row struct {
	subject
	figures
	Total  float64   `json:"total"`            // requests since the start
	Series []figures `json:"series,omitempty"` // by frame, for services and the route that is asked for
}

type overview struct {
	Alerts  []string `json:"alerts"`
	Rows    []row    `json:"rows"`  // each service, and then those of its routes that have had a request
	Times   []int64  `json:"times"` // of the frames, in milliseconds
	Process []vitals `json:"process"`

	Started     float64 `json:"started"` // in seconds, or 0 if not known
	Goroutines  float64 `json:"goroutines"`
	MemoryLimit float64 `json:"memory_limit"`
	GCShare     float64 `json:"gc_share"` // of the process's CPU time
	GCCount     uint64  `json:"gc_count"`
}

func (s *sitting) overview(r *http.Request) (any, error) {
	now, frames := s.history.look()
	o := overview{
		Alerts: s.alerts(now), Times: []int64{}, Process: []vitals{},
		Rows:    rowsOf(now, frames, subject{r.URL.Query().Get("service"), r.URL.Query().Get("route")}),
		Started: value(now.only("process_start_time_seconds")), Goroutines: value(now.only("go_goroutines")),
		MemoryLimit: value(now.only("evenkeel_gc_memory_limit_bytes")), GCShare: value(now.only("evenkeel_gc_cpu_ratio")),
		GCCount: now.only("go_gc_duration_seconds").GetSummary().GetSampleCount(),
	}
	for _, f := range frames {
		o.Times, o.Process = append(o.Times, f.end.UnixMilli()), append(o.Process, f.process)
	}
	return o, nil
}

func rowsOf(now *reading, frames []frame, charted subject) []row {
	totals := map[subject]float64{}
	for route, t := range now.routes {
		if service := (subject{Service: route.Service}); t.requests+t.shed > 0 {
			totals[route] = t.requests
			totals[service] += t.requests
		} else if route.Service != "other" {
			totals[service] += 0
		}
	}
	rows := []row{}
	for _, of := range slices.SortedFunc(maps.Keys(totals), bySubject) {
		var recent tally
		var seconds float64
		for _, f := range frames[max(len(frames)-recentFrames, 0):] {
			recent, seconds = recent.plus(1, f.traffic[of]), seconds+f.seconds
		}
		r := row{subject: of, figures: figuresOf(recent, seconds), Total: totals[of]}
		if of.Route == "" || of == charted {
			for _, f := range frames {
				r.Series = append(r.Series, figuresOf(f.traffic[of], f.seconds))
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// serviceOrder is the way that a request takes.
var serviceOrder = []string{"gateway", "delivery", "phones", "collector", "other"}

func bySubject(a, b subject) int {
	return cmp.Or(slices.Index(serviceOrder, a.Service)-slices.Index(serviceOrder, b.Service), cmp.Compare(a.Service, b.Service), cmp.Compare(a.Route, b.Route))
}

// alerts are what an operator should know before any chart.
func (s *sitting) alerts(now *reading) []string {
	alerts := []string{}
	if problem := s.Unready(); problem != nil {
		alerts = append(alerts, "Not ready for traffic: "+problem.Detail+".")
	}
	add := func(format string, names []string) {
		const most = 5
		if len(names) > most {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		if len(names) > 0 {
			alerts = append(alerts, fmt.Sprintf(format, strings.Join(names, ", ")))
		}
	}
	add("The last reload was refused (%s), so the old settings are in force. The log says why.", now.raised("evenkeel_reload_failed", "cause"))
	add("Events are waiting for a sink that fails: %s.", now.raised("evenkeel_collector_sink_paused", "sink"))
	add("A pool has a tenth or less of its numbers free: %s.", now.raised("evenkeel_phones_pool_low", "pool"))
	var down []string
	for _, m := range now.families["evenkeel_gateway_backend_up"] {
		if value(m) == 0 {
			down = append(down, label(m, "backend"))
		}
	}
	add("A back end is down: %s.", down)
	if m := now.only("evenkeel_collector_spool_writable"); m != nil && value(m) == 0 {
		alerts = append(alerts, "The spool takes no events, so trackers are told to send them again later.")
	}
	return alerts
}
