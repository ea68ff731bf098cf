package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAURLIsNoPath(t *testing.T) {
	file := filepath.Join(t.TempDir(), "evenkeel.yaml")
	if err := os.WriteFile(file, []byte(`folder: "s3://bucket/events"`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Load(file, new(sample)); err == nil || !strings.Contains(err.Error(), `line 1: folder: expected a path on this machine, but found a URL that starts "s3://"`) {
		t.Errorf("got %v", err)
	}
}
