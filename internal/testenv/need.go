package testenv

import (
	"os"
	"testing"
)

// Need skips a test if err says that the machine lacks a real part, and says how
// to get it. With CI=true it fails the test instead.
func Need(tb testing.TB, part string, err error, howToGet string) {
	tb.Helper()
	if err == nil {
		return
	}
	stop := tb.Skipf
	if os.Getenv("CI") == "true" {
		stop = tb.Fatalf
	}
	stop("this test needs %s (%s): %v", part, howToGet, err)
}
