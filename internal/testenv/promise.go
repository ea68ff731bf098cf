package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// Promise holds what users may rely on, one fact a line, to the list recorded in a file.
// Run by api/record, it writes the list instead.
func Promise(tb testing.TB, file string, facts []string) {
	tb.Helper()
	if err := keepPromise(file, facts, os.Getenv("EVENKEEL_RECORD")); err != nil {
		tb.Error(err)
	}
}

// keepPromise only compares, unless record is "add" or "force".
func keepPromise(file string, facts []string, record string) error {
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	facts = slices.Compact(slices.Sorted(slices.Values(facts)))
	gone, added := onlyIn(recorded, facts, "- "), onlyIn(facts, recorded, "+ ")
	switch {
	case gone != "" && record != "force":
		return fmt.Errorf("%s: this would break what users rely on. Put it back, or if the break is meant, run api/record --force\n%s%s", file, gone, added)
	case record != "":
		return os.WriteFile(file, []byte(strings.Join(facts, "\n")+"\n"), 0o644)
	case added != "":
		return fmt.Errorf("%s: this is new. To promise it, run api/record\n%s", file, added)
	}
	return nil
}

func onlyIn(these, others []string, mark string) string {
	var lines strings.Builder
	for _, line := range these {
		if !slices.Contains(others, line) {
			lines.WriteString(mark + line + "\n")
		}
	}
	return lines.String()
}
