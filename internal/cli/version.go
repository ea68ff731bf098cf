package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/app"
)

type versionCommand struct{}

func (*versionCommand) Help() string {
	return `Examples:

  evenkeel version
  evenkeel version --json`
}

func (*versionCommand) Run(out *output) error {
	build := app.Build()
	return out.result(build, func(w io.Writer) {
		fmt.Fprintln(w, "evenkeel", build.Version, build.Go, build.Platform)
	})
}
