// Package gctune gives a Go service the gain of a heap ballast, with no number
// to pick and without its risk of running out of memory.
//
//	tuner, err := gctune.Start(gctune.Options{})
//	if err != nil {
//		return err
//	}
//	defer tuner.Stop()
//
// Use it when a busy service with a small live heap collects many times a
// second. It trades memory for CPU, so it gains nothing where there is no memory
// to spare, or where a service makes little garbage. It is for package main: a
// library should not decide how a process collects.
//
// # The floor
//
// The heap goal is the size by which the runtime means to have finished its next
// collection: twice the live heap, by default. A Tuner keeps a floor under that
// goal, of 64 MiB at first. It raises the floor while collection takes more than
// a target share of the process's CPU, and lowers it ten seconds after that ends.
// Where twice the live heap is above the floor, the goal is left alone.
//
// The floor is a size, and not a multiple. If the live heap jumps, the goal is
// still the floor or twice the live heap, whichever is more.
//
// # The limit
//
// On Linux a Tuner reads, every second, how much memory the process may use: the
// tightest of its cgroups (v1 or v2, at any depth), or else the machine's. It takes
// off what lies outside the Go runtime, such as C's memory, a cache's mappings and
// other processes, and a margin. The rest is the runtime's soft limit, near which
// the collector works harder.
//
// When live data leaves no room under the soft limit, that limit yields, and
// [Stats].Reason is [Exhausted]. It first gives up its margin. If collection then
// thrashes for a second, it goes past the limit too, though never further than the
// runtime's defaults would. In a container that ends in a kill, so shed load
// while a Tuner is exhausted.
//
// # Who wins
//
// If GOGC or GOMEMLIMIT is set in the environment, a Tuner changes nothing. What
// the program has set through [runtime/debug] before Start is built upon, and put
// back by Stop. In between, leave those two settings to the Tuner.
package gctune
