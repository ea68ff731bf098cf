package app

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// version overrides the module's, by
// -ldflags "-X github.com/evenkeel-go/evenkeel/internal/app.version=v1.2.3".
var version string

// BuildInfo describes the running binary.
type BuildInfo struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"` // empty unless built in a clone
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// Build returns what the Go toolchain recorded.
func Build() BuildInfo {
	build := BuildInfo{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = cmp.Or(build.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = setting.Value
			}
		}
	}
	build.Version = cmp.Or(build.Version, "(devel)")
	return build
}
