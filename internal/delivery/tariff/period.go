package tariff

import (
	"cmp"
	"math"
	"time"
)

// An Instant counts seconds since the Unix epoch.
type Instant int64

// A Period is the time in which a row is active. It includes both ends.
type Period struct{ From, Until Instant }

// Always is the period of a row without dates.
var Always = Period{math.MinInt64, math.MaxInt64}

func (p Period) covers(t Instant) bool { return p.From <= t && t <= p.Until }

func (p Period) overlaps(q Period) bool { return p.From <= q.Until && q.From <= p.Until }

func (p Period) compare(q Period) int {
	return cmp.Or(cmp.Compare(p.From, q.From), cmp.Compare(p.Until, q.Until))
}

// Dates spells the two ends as a book would: a date alone for the edge of a
// day in loc, and nothing for an open end.
func (p Period) Dates(loc *time.Location) (from, until string) {
	if p.From != Always.From {
		from = formatEdge(p.From, -1, loc)
	}
	if p.Until != Always.Until {
		until = formatEdge(p.Until, +1, loc)
	}
	return from, until
}

func formatEdge(t, outward Instant, loc *time.Location) string {
	inside := time.Unix(int64(t), 0).In(loc)
	if outside := time.Unix(int64(t+outward), 0).In(loc); outside.Day() != inside.Day() {
		return inside.Format(time.DateOnly)
	}
	return inside.Format(time.RFC3339)
}

// phrase gives " from 2027-01-01 until 2027-01-31", or as much as applies.
func (p Period) phrase(loc *time.Location) string {
	from, until := p.Dates(loc)
	if from != "" {
		from = " from " + from
	}
	if until != "" {
		until = " until " + until
	}
	return from + until
}
