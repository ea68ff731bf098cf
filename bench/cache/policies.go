package main

import "container/list"

// These are the two policies that hit ratios are judged by, as plainly as they go.
// Each returns a function that takes a request, and reports whether it hit.

func percentHit(requests []int32, hit func(int32) bool) float64 {
	hits := 0
	for _, key := range requests {
		if hit(key) {
			hits++
		}
	}
	return 100 * float64(hits) / float64(len(requests))
}

// A queue is keys in the order that they came, any of which can leave.
type queue struct {
	order  list.List
	places map[int32]*list.Element
}

func newQueue() *queue { return &queue{places: map[int32]*list.Element{}} }

func (q *queue) len() int       { return q.order.Len() }
func (q *queue) push(key int32) { q.places[key] = q.order.PushBack(key) }

func (q *queue) pop() int32 {
	key := q.order.Front().Value.(int32)
	q.remove(key)
	return key
}

func (q *queue) remove(key int32) bool {
	place, ok := q.places[key]
	if ok {
		q.order.Remove(place)
		delete(q.places, key)
	}
	return ok
}

func newLRU(capacity int) func(int32) bool {
	q := newQueue()
	return func(key int32) bool {
		hit := q.remove(key)
		if q.push(key); q.len() > capacity {
			q.pop()
		}
		return hit
	}
}

// An s3FIFO is the policy of Yang and others, "FIFO queues are all you need for
// cache eviction" (SOSP 2023). A new key waits in a small queue. If it is not used
// there it leaves a ghost, by which it enters the main queue when it comes back.
type s3FIFO struct {
	capacity, mainSize int
	small, main        *queue
	uses               map[int32]int // of the keys in small and main
	dropped            int           // from small, so far
	ghosts             map[int32]int // the count of dropped at which each fades
}

func newS3FIFO(capacity int) func(int32) bool {
	c := &s3FIFO{capacity: capacity, mainSize: capacity - capacity/10, small: newQueue(), main: newQueue(), uses: map[int32]int{}, ghosts: map[int32]int{}}
	return c.request
}

func (c *s3FIFO) request(key int32) bool {
	if uses, ok := c.uses[key]; ok {
		c.uses[key] = min(uses+1, 3)
		return true
	}
	to := c.small
	if c.dropped < c.ghosts[key] {
		to = c.main
	}
	delete(c.ghosts, key)
	for len(c.uses) >= c.capacity {
		if c.main.len() > c.mainSize || c.small.len() == 0 {
			c.advanceMain()
		} else {
			c.advanceSmall()
		}
	}
	to.push(key)
	c.uses[key] = 0
	return false
}

func (c *s3FIFO) advanceSmall() {
	key := c.small.pop()
	if c.uses[key] > 1 {
		c.uses[key] = 0
		c.main.push(key)
		return
	}
	delete(c.uses, key)
	c.dropped++
	c.ghosts[key] = c.dropped + c.mainSize
}

func (c *s3FIFO) advanceMain() {
	if key := c.main.pop(); c.uses[key] > 0 {
		c.uses[key]--
		c.main.push(key)
	} else {
		delete(c.uses, key)
	}
}
