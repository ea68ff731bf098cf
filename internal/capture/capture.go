package capture

import (
	"io"
	"slices"
	"time"
)

// A Capture is what was read from one program: profiles, a trace and figures, each
// a file that is opened when it is needed. Its exported fields are the manifest of
// a saved one.
type Capture struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Target  string    `json:"target"`
	Started time.Time `json:"started,omitzero"`
	Seconds float64   `json:"seconds"` // zero if only its parts can tell

	ForcedGC bool `json:"forced_gc,omitempty"`
	// CPUQuota, in cores, and MemoryLimit, in bytes, are what the user said they were.
	CPUQuota    float64 `json:"cpu_quota,omitempty"`
	MemoryLimit int64   `json:"memory_limit,omitempty"`

	Parts []Part `json:"parts"` // those of one kind are in order of time
	Gaps  []Gap  `json:"gaps,omitempty"`

	open    func(name string) (io.ReadCloser, error)
	release func() error
}

// A Part is one file of a capture.
type Part struct {
	Kind Kind    `json:"kind"`
	Name string  `json:"name"`
	At   float64 `json:"at_seconds"` // from the start
}

// A Gap is something that could not be read or examined.
type Gap struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

// A Kind is what a part holds.
type Kind string

// The kinds.
const (
	CPU        Kind = "cpu"
	Trace      Kind = "trace"
	Heap       Kind = "heap"
	Goroutines Kind = "goroutine"
	Dump       Kind = "dump" // every goroutine's stack as text, with what started it
	Block      Kind = "block"
	Mutex      Kind = "mutex"
	Stats      Kind = "memstats"
	Metrics    Kind = "metrics" // runtime/metrics, as flight writes them
)

var titles = map[Kind]string{
	CPU: "CPU profile", Trace: "execution trace", Heap: "heap profile", Goroutines: "goroutine profile", Dump: "goroutine dump",
	Block: "block profile", Mutex: "mutex profile", Stats: "memory statistics", Metrics: "runtime metrics",
}

// Title names the kind in a sentence.
func (k Kind) Title() string { return titles[k] }

// Open opens one of the capture's parts.
func (c *Capture) Open(p Part) (io.ReadCloser, error) { return c.open(p.Name) }

// Close releases the capture's files, and deletes any that are temporary.
func (c *Capture) Close() error {
	if c.release == nil {
		return nil
	}
	return c.release()
}

// Of returns the parts of one kind.
func (c *Capture) Of(kind Kind) []Part {
	return slices.DeleteFunc(slices.Clone(c.Parts), func(p Part) bool { return p.Kind != kind })
}
