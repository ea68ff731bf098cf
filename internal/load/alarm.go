package load

import "time"

// An alarm waits more exactly than a timer. On Linux an idle runtime wakes up
// to a millisecond late, which would be added to every latency.
type alarm struct {
	timer *time.Timer
	early time.Duration // how long before its moment the timer hands over to the kernel
}

func newAlarm() *alarm { return &alarm{timer: time.NewTimer(0)} }

// wait returns by a moment, and may return before it.
func (a *alarm) wait(until time.Time, wake <-chan struct{}) {
	const timerSlack = 1200 * time.Microsecond
	left := time.Until(until)
	if left <= a.early {
		nap(left)
		return
	}
	a.timer.Reset(left - a.early)
	select {
	case <-wake:
	case <-a.timer.C:
		if time.Since(until) > timerSlack/4 {
			a.early = timerSlack
		}
	}
}
