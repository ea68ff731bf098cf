package flight_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/flight"
)

func ExampleRecorder_Middleware() {
	recorder, err := flight.Start(flight.Options{Dir: "recordings", Slow: 250 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	defer recorder.Stop()

	log.Print(http.ListenAndServe("127.0.0.1:8080", recorder.Middleware(http.DefaultServeMux)))
}

// Anything can be timed: a message from a queue, a job, or a request to another server.
func ExampleRecorder_Observe() {
	recorder, err := flight.Start(flight.Options{Dir: "recordings"})
	if err != nil {
		log.Fatal(err)
	}
	defer recorder.Stop()

	start := time.Now()
	// Do the work here.
	recorder.Observe("resize image", time.Since(start))
}

func ExampleRecorder_Save() {
	dir, _ := os.MkdirTemp("", "recordings")
	defer os.RemoveAll(dir)
	recorder, err := flight.Start(flight.Options{Dir: dir})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer recorder.Stop()

	recording, err := recorder.Save(context.Background(), "before the deploy")
	fmt.Println(recording.Cause, slices.Sorted(maps.Keys(recording.Files)), err)
	// Output: asked [goroutine.pprof heap.pprof metrics.json trace.out] <nil>
}
