package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func TestAGatewayAloneLeavesTheUsualPortFree(t *testing.T) {
	const gateway = `gateway: {routes: [{path: /, to: ["http://127.0.0.1:8080"]}]}`
	for text, want := range map[string]config.Address{
		gateway:                              "127.0.0.1:0",
		gateway + "\nlisten: 127.0.0.1:8081": "127.0.0.1:8081",
		gateway + "\ncollector: {}":          "127.0.0.1:8080",
		"collector: {}":                      "127.0.0.1:8080",
	} {
		file := filepath.Join(t.TempDir(), "evenkeel.yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if s, err := loadSettings(file, catalogue); err != nil {
			t.Error(err)
		} else if s.Listen != want {
			t.Errorf("%s\nlistens on %s, want %s", text, s.Listen, want)
		}
	}
}
