package testenv

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds a wait, so that a broken test fails rather than hangs.
const patience = time.Minute

// Eventually waits until done returns true.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A Log collects slog's JSON lines. It may be read while it is written.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// Await returns the first record with that message, once there is one.
func (l *Log) Await(tb testing.TB, message string) (record map[string]any) {
	tb.Helper()
	Eventually(tb, "the log to say "+message, func() bool {
		for line := range strings.Lines(l.String()) {
			record = nil
			if json.Unmarshal([]byte(line), &record) == nil && record["msg"] == message {
				return true
			}
		}
		return false
	})
	return record
}
