package gctune

// A Reason says why the heap goal is what it is.
type Reason string

// The reasons.
const (
	// Floor: the goal is the floor.
	Floor Reason = "floor"
	// LiveHeap: the live heap puts the goal above the floor, as it would with no Tuner.
	LiveHeap Reason = "live_heap"
	// Limit: the memory limit holds the goal down, so the collector works harder.
	Limit Reason = "limit"
	// Exhausted: live data leaves no room, and the soft limit has yielded. Shed load.
	Exhausted Reason = "exhausted"
	// Tightened: a call of [Tuner.Tighten] is in force.
	Tightened Reason = "tightened"
	// Operator: GOGC or GOMEMLIMIT is set in the environment, and decides.
	Operator Reason = "operator"
	// Stopped: the Tuner has put back what it found.
	Stopped Reason = "stopped"
)

// Stats are as of the last collection or quarter of a second. Sizes are in bytes.
type Stats struct {
	// Goal is the runtime's heap goal, and Reason is why.
	Goal   int64
	Reason Reason

	// Live is the heap that the last collection found in use.
	Live int64
	// Floor is the least that the goal will be if memory allows, or 0 if there is none.
	Floor int64
	// CPU is the share of the process's CPU time that recent collections took.
	CPU float64

	// MemoryLimit is the memory that the process may use, or 0 if that is not known.
	MemoryLimit int64
	// LimitSource is where that comes from: "cgroup", "machine", "program" or "".
	LimitSource string
	// Outside is the part of MemoryLimit that is not the Go runtime's to use.
	Outside int64

	// GCPercent and SoftLimit are what is in force, as GOGC and GOMEMLIMIT would
	// give them: -1 is off, and math.MaxInt64 is no limit.
	GCPercent int
	SoftLimit int64
}
