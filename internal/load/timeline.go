package load

import "time"

const (
	shortestStep = 250 * time.Millisecond
	maxIntervals = 480
)

// A Timeline is a test cut into equal intervals. It never has more than 480:
// the step doubles as often as that takes, so any two timelines can be added.
type Timeline struct {
	StepMillis int64      `json:"step_ms"`
	Intervals  []Interval `json:"intervals"`
}

// An Interval tallies the requests that were scheduled in it, whenever they ended.
type Interval struct {
	At float64 `json:"at_seconds"` // its start
	Tally
	Replies     int64 `json:"replies"` // that arrived in it
	GoodReplies int64 `json:"good_replies"`
}

func (i *Interval) add(other *Interval) {
	i.Tally.add(&other.Tally)
	i.Replies += other.Replies
	i.GoodReplies += other.GoodReplies
}

// Step returns the length of an interval.
func (t *Timeline) Step() time.Duration {
	return max(time.Duration(t.StepMillis)*time.Millisecond, shortestStep)
}

// at returns the interval that holds a moment. It is valid until the next call.
func (t *Timeline) at(moment time.Duration) *Interval {
	for moment >= t.Step()*maxIntervals {
		t.halve()
	}
	index := int(moment / t.Step())
	for len(t.Intervals) <= index {
		t.Intervals = append(t.Intervals, Interval{})
	}
	return &t.Intervals[index]
}

func (t *Timeline) halve() {
	halved := make([]Interval, (len(t.Intervals)+1)/2, maxIntervals)
	for i := range t.Intervals {
		halved[i/2].add(&t.Intervals[i])
	}
	t.StepMillis, t.Intervals = 2*t.Step().Milliseconds(), halved
}

// add lays over t a timeline that began later by offset, to the nearest interval.
func (t *Timeline) add(other *Timeline, offset time.Duration) {
	for t.Step() < other.Step() {
		t.halve()
	}
	for i := range other.Intervals {
		t.at(offset + time.Duration(i)*other.Step() + other.Step()/2).add(&other.Intervals[i])
	}
}

// index returns that of the interval which holds a moment, or the number of intervals.
func (t *Timeline) index(moment time.Duration) int {
	return min(int(moment/t.Step()), len(t.Intervals))
}

func sum(intervals []Interval) *Interval {
	var total Interval
	for i := range intervals {
		total.add(&intervals[i])
	}
	return &total
}

func (t *Timeline) summarize() {
	t.StepMillis = t.Step().Milliseconds()
	for i := range t.Intervals {
		t.Intervals[i].At = (time.Duration(i) * t.Step()).Seconds()
		t.Intervals[i].summarize()
	}
}
