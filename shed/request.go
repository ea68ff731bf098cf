package shed

import (
	"fmt"
	"strings"
)

// A Request says whose turn comes first when there is a queue. The zero value is
// a request of normal priority from an unnamed client.
type Request struct {
	Priority Priority

	// Client is whoever should share fairly with the others: an address, a
	// token's name, a tenant. It is hashed, and not kept.
	Client string
}

// A Priority ranks requests. No request starts while one of a higher priority waits.
type Priority int8

// The priorities. One out of range counts as the nearest.
const (
	Low    Priority = -1 // work that can be done later: crawlers, prefetches, reports
	Normal Priority = 0
	High   Priority = 1 // work that must outlive the rest, such as checkout
)

const priorities = int(High-Low) + 1

// rank is 0 for the priority that is served first.
func (p Priority) rank() int { return int(High - min(max(p, Low), High)) }

// String returns "low", "normal" or "high".
func (p Priority) String() string { return [priorities]string{"high", "normal", "low"}[p.rank()] }

// MarshalText implements [encoding.TextMarshaler].
func (p Priority) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a priority's name, in any letter case.
func (p *Priority) UnmarshalText(text []byte) error {
	for known := Low; known <= High; known++ {
		if strings.EqualFold(string(text), known.String()) {
			*p = known
			return nil
		}
	}
	return fmt.Errorf("%q is no priority: use low, normal or high", text)
}

// An Outcome is how a piece of work ended. It tells the limiter what to make of
// the time that the work took.
type Outcome uint8

// The outcomes.
const (
	// Served work was done, even if the answer was "no such page".
	Served Outcome = iota

	// Failed work ended in an error that says nothing of load. Errors are often
	// quick, so its time is not taken for the back end's speed.
	Failed

	// Overloaded work timed out, or the back end said that it had too much.
	Overloaded

	// Abandoned work lost its caller, and may still be running at the back end.
	Abandoned

	// Ignored work only gives its slot back: it was never sent, or its time was
	// not the back end's doing, as with a slow upload.
	Ignored
)
