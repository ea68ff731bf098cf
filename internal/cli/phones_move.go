package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/phones"
)

type phonesMoveCommand struct{ configFlag }

func (*phonesMoveCommand) Help() string {
	return `Stop the server first, and give its config a postgres section. Real numbers, pools, leases and
calls are copied in one transaction, and the audit trail follows. It is safe to run again, and it
refuses a database that has other phones' data.

Then set phones.store to postgres. The embedded store's file is left for you to remove.

Examples:

  evenkeel phones move --config evenkeel.yaml`
}

func (c *phonesMoveCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	r, err := withSite(c.configFlag, serverFlag{}, out, func(site *phones.Site) (phones.MoveReport, error) { return site.Move(ctx) })
	if err != nil {
		return err
	}
	return out.result(r, func(w io.Writer) {
		if r.Already {
			fmt.Fprintf(w, "PostgreSQL has this store already: %s\n", describeContents(r.Contents))
		} else {
			fmt.Fprintf(w, "Moved %s to PostgreSQL\n", describeContents(r.Contents))
		}
		fmt.Fprintf(w, "Sent %s\nServe with store: postgres from now on, and remove phones.db and its ledger.\n", count(r.AuditRecords, "audit record"))
	})
}
