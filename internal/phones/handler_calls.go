package phones

import (
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

const (
	usualCallDays  = 30
	maxListedCalls = 1000
)

type callsReply struct {
	Timezone  string      `json:"timezone"`
	Days      []callDay   `json:"days"`
	Calls     []callReply `json:"calls"`
	Truncated bool        `json:"truncated"`
}

type callDay struct {
	Day      string `json:"day"`
	Calls    int    `json:"calls"`
	Answered int    `json:"answered"`
	Missed   int    `json:"missed"`
	Seconds  int    `json:"seconds"`
}

type callReply struct {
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

// serveCalls shows callers' numbers only to a token that may see real ones.
func (s *Service) serveCalls(r *request) error {
	zone := r.policy.Timezone.Location()
	last := r.day("to", s.store.Clock.Now().Time().In(zone))
	first, user := r.day("from", last.AddDate(0, 0, 1-usualCallDays)), r.pathID("user")
	if first.After(last) {
		r.fail(access.BadField("from", "is after to"))
	}
	if err := r.err(); err != nil {
		return err
	}
	calls, err := s.store.Calls(user, store.MillisOf(first), store.MillisOf(last.AddDate(0, 0, 1)))
	if err != nil {
		return err
	}
	token := httpd.Token(r.ctx)
	showCallers := token.Grants(scopeReal) && len(calls) > 0 && s.note(r.policy, audit.Callers, token.Name, "", user, "") == nil

	reply := callsReply{zone.String(), byDay(calls, zone), []callReply{}, len(calls) > maxListedCalls}
	for _, c := range calls[max(len(calls)-maxListedCalls, 0):] {
		listed := callReply{c.ID, c.At.Time().In(zone), c.Kind.String(), c.To.E164(), "", c.Item, c.Label, c.Status, c.Seconds, c.Recording}
		if showCallers && c.From != 0 {
			listed.From = c.From.E164()
		}
		reply.Calls = append(reply.Calls, listed)
	}
	return httpd.ReplyJSON(r.ctx, reply)
}

// day returns the start of the day that a parameter names, or else of fallback's.
func (r *request) day(name string, fallback time.Time) time.Time {
	text := r.query[name]
	if text == "" {
		text = fallback.Format(time.DateOnly)
	}
	start, err := time.ParseInLocation(time.DateOnly, text, fallback.Location())
	if err != nil {
		r.fail(access.BadField(name, "must be a day, such as 2027-03-01"))
	}
	return start
}

// byDay leaves out days with no call.
func byDay(calls []store.Call, zone *time.Location) []callDay {
	days := []callDay{}
	for _, c := range calls {
		if day := c.At.Time().In(zone).Format(time.DateOnly); len(days) == 0 || days[len(days)-1].Day != day {
			days = append(days, callDay{Day: day})
		}
		d := &days[len(days)-1]
		d.Calls++
		if d.Seconds += c.Seconds; c.Status == "completed" || c.Status == "answered" {
			d.Answered++
		} else {
			d.Missed++
		}
	}
	return days
}
