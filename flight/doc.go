// Package flight saves what a Go program was doing when it was slow.
//
// By the time anyone looks, a spike in latency is over. A [Recorder] keeps the last
// seconds of execution trace in memory, with the runtime's flight recorder. When a
// request is slow, when asked, and every hour, it saves them, with heap and
// goroutine profiles and the runtime's metrics.
//
//	recorder, err := flight.Start(flight.Options{Dir: "recordings", Slow: 250 * time.Millisecond})
//	if err != nil {
//		return err
//	}
//	defer recorder.Stop()
//	return http.ListenAndServe(addr, recorder.Middleware(mux))
//
// Saves run in the background, are rate-limited, and are bounded on disk. Tracing
// is not free: it costs CPU at every system call and switch of goroutine, and all
// that it records passes through the heap. Measure it before leaving it on in a
// service whose requests take only microseconds, or that must make no garbage.
//
// # Layout
//
// A recording is a folder of plain files, named for its time in UTC and its cause.
// It appears whole or not at all, and never changes. This is version 1:
//
//	20270314T092653.589Z-slow/
//	    recording.json    a [Recording]
//	    trace.out         for go tool trace
//	    heap.pprof        for go tool pprof: as of the last collection
//	    goroutine.pprof   for go tool pprof
//	    metrics.json      every metric of runtime/metrics, by name
//
// In metrics.json, a value is a number or a histogram. A histogram is a list of its
// buckets that are not empty, each {"from": 0.001, "to": 0.002, "count": 7}, with
// null for a bound that is infinite.
//
// In the trace, a log event of the category "flight" marks what led to the save. If
// that is a slow request that has ended, the event is on its goroutine.
//
// Files and fields may be added within a version. A reader should ignore those that
// it does not know, and refuse a later version, as [Read] does.
package flight
