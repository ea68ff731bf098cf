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
			fmt.Fprintf(w, tourFormat, tour.Example, tour.Gateway, tour.Admin, tour.Folder, tour.Token, tour.Reveal, tour.Query)
		})
	})
}

const tourFormat = `Evenkeel is serving a made-up shop, behind its gateway. Price a parcel to the points on a buyer's map:

  curl '%[1]s'

Press "show number" on three listings:

  curl %[2]s/v1/phones/reveal -H 'Authorization: Bearer %[5]s' \
    -d '%[6]s'

Ask for a whole page at once:

  curl %[2]s/graphql --json '%[7]s'

Send an event, and read it back:

  curl '%[2]s/v1/events?event=view&item=7'
  evenkeel events export %[4]s/data

  API      %[2]s/openapi.json
  Metrics  %[3]s/metrics
  Files    %[4]s
  Token    %[5]s

Press Ctrl-C to stop.
`
