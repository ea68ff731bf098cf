package cli

import (
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/demo"
)

type demoCommand struct{}

func (*demoCommand) Help() string {
	return `It needs no config and no other server, listens on loopback, and takes other ports if the
usual ones are busy. Ctrl-C stops it and removes its files. With --json it also gives the other
listeners, its folder, and a token for trying the API.

Examples:

  evenkeel demo`
}

func (*demoCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	ctx, release := signal.NotifyContext(ctx, syscall.SIGHUP) // its terminal was closed
	defer release()
	return demo.Run(ctx, out.stderr, func(tour demo.Tour) {
		_ = out.result(tour, func(w io.Writer) { // serving goes on without a stdout
			fmt.Fprintf(w, "A made-up shop is open at\n\n  %s\n\nPress Ctrl-C to stop it and remove its files.\n", tour.Gateway)
		})
	})
}
