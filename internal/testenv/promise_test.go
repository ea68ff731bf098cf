package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyForceRecordsABreak(t *testing.T) {
	const was = "a\r\nb\r\n" // as Git may leave it on Windows
	for _, tt := range []struct{ facts, record, fault, after string }{
		{"b a b", "", "<nil>", was},
		{"a b c", "", "run api/record\n+ c\n", was},
		{"c a b", "add", "<nil>", "a\nb\nc\n"},
		{"a", "", "--force\n- b\n", was},
		{"a c", "add", "--force\n- b\n+ c\n", was},
		{"a c", "force", "<nil>", "a\nc\n"},
	} {
		file := filepath.Join(t.TempDir(), "list.txt")
		WriteFile(t, file, was)
		err := keepPromise(file, strings.Fields(tt.facts), tt.record)
		if after, _ := os.ReadFile(file); !strings.HasSuffix(fmt.Sprint(err), tt.fault) || string(after) != tt.after {
			t.Errorf("%+v: got %v, and the file holds %q", tt, err, after)
		}
	}
}
