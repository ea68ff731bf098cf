package shed

import (
	"math"
	"time"
)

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
}

// A reading is what some work says of the back end.
type reading struct {
	served float64
	load   float64 // the mean work in flight

	// cost is the slot time spent for each request served. While all are served it
	// is the mean latency. Quick errors cannot lower it, and wasted work raises it.
	cost float64

	spread  float64 // the variance of one request's cost, over the square of the mean
	noise   float64 // the standard error of cost, as a share of it
	bounced float64
	waste   float64 // the share of slot time that served nobody
}

// read takes the spread that is usual, which a few requests can miss by chance.
func (s sums) read(usualSpread float64) reading {
	load := float64(s.load) / float64(s.count)
	if s.served == 0 {
		return reading{load: load, cost: math.Inf(1), waste: 1, bounced: float64(s.bounced) / float64(s.count)}
	}
	served, spent := float64(s.served), max(s.time, 1e-9)
	mean := spent / served
	spread := max(0, (s.squares-2*mean*s.servedTime)/(spent*mean)+1)
	// A back end's own refusal is quick, but counts as a whole request wasted.
	bounces := max(0, float64(s.bounced)*s.servedTime/served-s.bounceTime)
	return reading{
		served:  served,
		load:    load,
		cost:    (spent + bounces) / served,
		spread:  spread,
		noise:   math.Sqrt(max(spread, usualSpread) / served),
		waste:   1 - s.servedTime/spent,
		bounced: float64(s.bounced) / float64(s.count),
	}
}

// throughput is in requests served a second, by Little's law.
func (r reading) throughput() float64 { return r.load / r.cost }

// compare returns 1 if the cost is above another by more than chance explains,
// -1 if it is so far below, and otherwise 0.
func (r reading) compare(cost, noise float64) int {
	margin := math.Exp(2 * math.Sqrt(r.noise*r.noise+noise*noise))
	switch {
	case r.cost > cost*margin:
		return 1
	case r.cost*margin < cost:
		return -1
	}
	return 0
}

func seconds(d time.Duration) float64        { return float64(d) * 1e-9 }
func duration(seconds float64) time.Duration { return time.Duration(seconds * 1e9) }

// alike reports whether chance could have drawn both readings from one back end.
func (r reading) alike(other reading) bool {
	both := r
	both.blend(other, r.weigh(other))
	return math.Abs(r.cost-other.cost) <= both.cost*(0.02+2*math.Sqrt(both.spread*(1/r.served+1/other.served)))
}

func (r reading) meanSquare() float64 { return (1 + r.spread) * r.cost * r.cost }

// weigh returns the weight that another reading of the same thing deserves beside r.
func (r reading) weigh(other reading) float64 { return other.served / (r.served + other.served) }

func (r *reading) blend(other reading, weight float64) {
	cost := r.cost + weight*(other.cost-r.cost)
	r.spread = max(0, ((1-weight)*r.meanSquare()+weight*other.meanSquare())/(cost*cost)-1)
	r.cost = cost
	r.load += weight * (other.load - r.load)
	r.served = 1 / ((1-weight)*(1-weight)/r.served + weight*weight/other.served)
	r.noise = math.Sqrt(r.spread / r.served)
}
