package gctune_test

import (
	"fmt"
	"log"
	"net/http"

	"github.com/evenkeel-go/evenkeel/gctune"
)

func Example() {
	tuner, err := gctune.Start(gctune.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tuner.Stop()

	fmt.Println(tuner.Stats().Floor>>20, "MiB")
	// Output: 64 MiB
}

// A service can refuse work while its live data leaves no room.
func ExampleTuner_Stats() {
	tuner, err := gctune.Start(gctune.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tuner.Stop()

	http.HandleFunc("/search", func(w http.ResponseWriter, _ *http.Request) {
		if tuner.Stats().Reason == gctune.Exhausted {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "out of memory", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "results")
	})
}

func ExampleTuner_Tighten() {
	tuner, err := gctune.Start(gctune.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tuner.Stop()

	release := tuner.Tighten()
	fmt.Println(tuner.Stats().Reason) // load the new data here, beside the old
	release()
	// Output: tightened
}
