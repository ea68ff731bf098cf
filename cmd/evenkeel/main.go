// Evenkeel serves a marketplace's busiest requests. Run it with --help for its commands.
package main

import (
	"os"

	"github.com/evenkeel-go/evenkeel/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
