package httpload

import "hash/maphash"

// A census counts the different requests of a script.
type census struct {
	seed   maphash.Seed
	seen   map[uint64]bool
	bodies map[identity]bodyFacts // a whole tape may share a large body, which is read only once
}

type bodyFacts struct {
	hash     uint64
	varies   bool
	variants int64
}

func newCensus() *census {
	return &census{maphash.MakeSeed(), map[uint64]bool{}, map[identity]bodyFacts{}}
}

func (c *census) ofBody(body string) bodyFacts {
	const worthRemembering = 1 << 10
	facts, known := c.bodies[identityOf(body)]
	if !known {
		facts = bodyFacts{maphash.String(c.seed, body), varies(body), variants(body)}
		if len(body) >= worthRemembering {
			c.bodies[identityOf(body)] = facts
		}
	}
	return facts
}

// count returns how many requests r adds. Placeholders in headers add none,
// since a request ID defeats no cache.
func (c *census) count(r *request) int {
	body := c.ofBody(r.body)
	hash := maphash.Comparable(c.seed, [...]string{r.method, r.target, r.header}) ^ body.hash
	if c.seen[hash] {
		return 0
	}
	c.seen[hash] = true
	return int(min(variants(r.target)*body.variants, endless))
}
