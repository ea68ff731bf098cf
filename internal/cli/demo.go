package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/demo"
)

type demoCommand struct{}

func (*demoCommand) Help() string {
	return `It needs no config and no other server, listens on loopback, and takes other ports if the
usual ones are busy. Ctrl-C stops it and removes its files.

Examples:

  evenkeel demo`
}

func (*demoCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	return demo.Run(ctx, out.stderr, func(tour demo.Tour) {
		_ = out.result(tour, func(w io.Writer) { // serving goes on without a stdout
			fmt.Fprintf(w, tourFormat, tour.Example, tour.Services, tour.Admin, tour.Book, tour.Token)
		})
	})
}

const tourFormat = `Evenkeel is serving a made-up tariff book. Price a parcel to the points on a buyer's map:

  curl '%s'

  API      %s/openapi.json
  Metrics  %s/metrics
  Book     %s
  Token    %s (delivery:manage)

Press Ctrl-C to stop.
`
