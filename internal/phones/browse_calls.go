package phones

import (
	"cmp"
	"context"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

const (
	usualCallDays  = 30
	maxListedCalls = 1000
)

// A CallQuery picks calls: by default all sellers', of the last 30 days.
type CallQuery struct {
	User     string
	From, To string // days, such as 2027-03-01
}

// A CallReport has the days with any call and, for one seller, the latest calls.
type CallReport struct {
	Timezone  string       `json:"timezone"`
	Days      []CallDay    `json:"days"`
	Calls     []ListedCall `json:"calls"`
	Truncated bool         `json:"truncated"`
}

// A CallDay is one day's totals.
type CallDay struct {
	Day      string `json:"day"`
	Calls    int    `json:"calls"`
	Answered int    `json:"answered"`
	Missed   int    `json:"missed"`
	Seconds  int    `json:"seconds"`
}

// A ListedCall is one call to a leased number.
type ListedCall struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Kind      string    `json:"kind"`
	To        string    `json:"to"`
	From      string    `json:"from,omitempty"`
	Item      string    `json:"item,omitempty"`
	Label     string    `json:"label,omitempty"`
	Status    string    `json:"status"`
	Seconds   int       `json:"seconds"`
	Recording string    `json:"recording_url,omitempty"`
}

// Calls masks callers' numbers.
func (s *Service) Calls(ctx context.Context, q CallQuery) (CallReport, error) {
	return s.reportCalls(ctx, q, number.Number.String)
}

func (s *Service) reportCalls(ctx context.Context, q CallQuery, spellCaller func(number.Number) string) (CallReport, error) {
	zone := s.policy.Load().Timezone.Location()
	report := CallReport{zone.String(), []CallDay{}, []ListedCall{}, false}
	from, to, err := q.span(s.store.Clock.Now().Time().In(zone))
	if err := cmp.Or(err, checkFilter("user", q.User)); err != nil {
		return report, err
	}
	if q.User == "" {
		end, ok := s.beginHeavy()
		if !ok {
			return report, errBusy
		}
		defer end()
		tallies, err := s.store.Tallies(ctx, from, to)
		for _, t := range tallies {
			report.add(t, zone)
		}
		return report, asProblem(err)
	}

	calls, err := s.store.Calls(ctx, q.User, from, to)
	for _, c := range calls {
		report.add(c.Tally(), zone)
	}
	report.Truncated = len(calls) > maxListedCalls
	for _, c := range calls[max(len(calls)-maxListedCalls, 0):] {
		listed := ListedCall{c.ID, c.At.Time().In(zone), c.Kind.String(), c.To.E164(), "", c.Item, c.Label, c.Status, c.Seconds, c.Recording}
		if c.From != 0 {
			listed.From = spellCaller(c.From)
		}
		report.Calls = append(report.Calls, listed)
	}
	return report, asProblem(err)
}

// span returns the start of the first day, and the end of the last.
func (q CallQuery) span(now time.Time) (from, to store.Millis, _ error) {
	last, err := parseDay("to", q.To, now)
	if err != nil {
		return 0, 0, err
	}
	first, err := parseDay("from", q.From, last.AddDate(0, 0, 1-usualCallDays))
	if err == nil && first.After(last) {
		err = access.BadField("from", "is after to")
	}
	return store.MillisOf(first), store.MillisOf(last.AddDate(0, 0, 1)), err
}

// parseDay returns the start of the day that text names, or else of fallback's.
func parseDay(name, text string, fallback time.Time) (time.Time, error) {
	start, err := time.ParseInLocation(time.DateOnly, cmp.Or(text, fallback.Format(time.DateOnly)), fallback.Location())
	if err != nil {
		return start, access.BadField(name, "must be a day, such as 2027-03-01")
	}
	return start, nil
}

// add takes tallies oldest first.
func (r *CallReport) add(t store.Tally, zone *time.Location) {
	if day := t.At.Time().In(zone).Format(time.DateOnly); len(r.Days) == 0 || r.Days[len(r.Days)-1].Day != day {
		r.Days = append(r.Days, CallDay{Day: day})
	}
	d := &r.Days[len(r.Days)-1]
	d.Calls += t.Calls
	if d.Seconds += t.Seconds; t.Status == "completed" || t.Status == "answered" {
		d.Answered += t.Calls
	} else {
		d.Missed += t.Calls
	}
}
