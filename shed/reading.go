package shed

import "math"

// A reading is what some work says of the back end.
type reading struct {
	served float64 // how many requests it rests on
	load   float64 // the mean work in flight as they started

	// cost is the slot time spent for each request served, in seconds. While all are
	// served it is the mean latency. Quick errors cannot lower it, and wasted work raises it.
	cost float64

	spread  float64 // the variance of one request's cost, over the square of the mean
	noise   float64 // the standard error of cost, as a share of it
	waste   float64 // the share of slot time that served nobody
	lost    float64 // the part of waste that was not plain failure: timeouts, refusals and callers who left
	bounced float64 // the share of requests that the back end had no room or time for
}

// instant stands in for no time at all, which a coarse clock can measure.
const instant = 1e-9

// read takes the spread that is usual, which a few requests can miss by chance.
func (s sums) read(usualSpread float64) reading {
	count := float64(max(s.count, 1))
	r := reading{served: float64(s.served), load: max(float64(s.load)/count, 1), bounced: float64(s.bounced) / count}
	spent := max(s.time, instant)
	r.lost = (s.time - s.servedTime - s.failedTime) / spent
	if s.served == 0 {
		r.cost, r.waste = math.Inf(1), 1
		return r
	}
	mean := spent / r.served
	// A back end's own refusal is quick, but counts as a whole request wasted.
	r.cost = mean + max(0, float64(s.bounced)*s.servedTime/r.served-s.bounceTime)/r.served
	r.waste = (s.time - s.servedTime) / spent
	r.spread = max(0, (s.squares-2*mean*s.servedTime)/(spent*mean)+1)
	r.noise = math.Sqrt(max(r.spread, usualSpread) / r.served)
	return r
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

// alike reports whether chance could have drawn both readings from one back end.
// It pools their spreads, so it suits a reading too small to have met a rare slow request.
func (r reading) alike(other reading) bool {
	both := r
	both.blend(other, r.weigh(other))
	return math.Abs(r.cost-other.cost) <= both.cost*(0.02+2*math.Sqrt(both.spread*(1/r.served+1/other.served)))
}

// weigh returns the weight that another reading of the same thing deserves beside r.
func (r reading) weigh(other reading) float64 { return other.served / (r.served + other.served) }

// blend moves r towards another reading. Both must rest on some work served.
func (r *reading) blend(other reading, weight float64) {
	rest := 1 - weight
	cost := rest*r.cost + weight*other.cost
	r.spread = max(0, (rest*r.meanSquare()+weight*other.meanSquare())/(cost*cost)-1)
	r.cost = cost
	r.load = rest*r.load + weight*other.load
	r.served = 1 / (rest*rest/r.served + weight*weight/other.served)
	r.noise = math.Sqrt(r.spread / r.served)
}

func (r reading) meanSquare() float64 { return (1 + r.spread) * r.cost * r.cost }
