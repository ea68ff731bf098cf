package shed

import "time"

// A cohort is the work that started in one stretch of time, followed to its end.
// Taking work as it ends instead would mislead after every change of the limit,
// since quick work ends first.
type cohort struct {
	sums
	first, end     uint64 // the serial numbers of its work, end excluded
	opened, sealed time.Duration

	// Of the work still running: how much, and when it started, in seconds since opened.
	running              int
	starts, startSquares float64
}

// sums describe some work. Times are in seconds.
type sums struct {
	count, served, bounced, queued int

	load, peak int // the sum and the most of the work in flight, as each started

	time, squares          float64
	servedTime, bounceTime float64
	failedTime             float64
}

func (c *cohort) has(e *entry) bool { return e.serial >= c.first && e.serial < c.end }

func (c *cohort) start(e *entry) {
	if c.end == 0 {
		*c = cohort{first: e.serial, opened: e.since}
	}
	c.end = e.serial + 1
	c.count++
	c.load += e.load
	c.peak = max(c.peak, e.load)
	if e.charged > 0 {
		c.queued++
	}
	c.addRunning(e, 1)
}

func (c *cohort) finish(e *entry, now time.Duration, outcome Outcome) {
	c.addRunning(e, -1)
	if outcome == Ignored {
		c.count--
		c.load -= e.load
		return
	}
	took := seconds(now - e.since)
	c.time += took
	c.squares += took * took
	switch outcome {
	case Served:
		c.served++
		c.servedTime += took
	case Failed:
		c.failedTime += took
	case Overloaded:
		c.bounced++
		c.bounceTime += took
	}
}

func (c *cohort) addRunning(e *entry, sign int) {
	start := seconds(e.since - c.opened)
	c.running += sign
	c.starts += float64(sign) * start
	c.startSquares += float64(sign) * start * start
}

// at returns the sums as if all that is still running were served now.
func (c *cohort) at(now time.Duration) sums {
	s := c.sums
	if c.running > 0 {
		n, age := float64(c.running), seconds(now-c.opened)
		spent := n*age - c.starts
		s.served += c.running
		s.time += spent
		s.servedTime += spent
		s.squares += n*age*age - 2*age*c.starts + c.startSquares
	}
	return s
}

// ripe reports whether a sealed cohort has ended, but for a few stragglers that
// are not worth waiting for.
func (c *cohort) ripe(now time.Duration) bool {
	return c.running == 0 ||
		c.running <= 1+c.count/20 && seconds(now-c.sealed) > max(0.5, 5*c.time/float64(c.count))
}

func (s *sums) add(other sums) {
	s.count += other.count
	s.served += other.served
	s.bounced += other.bounced
	s.queued += other.queued
	s.load += other.load
	s.peak = max(s.peak, other.peak)
	s.time += other.time
	s.squares += other.squares
	s.servedTime += other.servedTime
	s.bounceTime += other.bounceTime
	s.failedTime += other.failedTime
}

func seconds(d time.Duration) float64        { return float64(d) * 1e-9 }
func duration(seconds float64) time.Duration { return time.Duration(seconds * 1e9) }
