package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/evenkeel-go/evenkeel/internal/phones"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

type phonesBackupCommand struct {
	File  string `arg:"" help:"The file to write."`
	Force bool   `help:"Replace that file, if there is one."`
	configFlag
	serverFlag
}

func (*phonesBackupCommand) Help() string {
	return `It holds the real numbers, pools, leases and calls of one moment, and not the audit trail or the
ledger. It is read through before it takes its name.

Examples:

  evenkeel phones backup phones-2027-03-01.backup --config evenkeel.yaml`
}

func (c *phonesBackupCommand) Run(out *output) error {
	if _, err := os.Lstat(c.File); err == nil && !c.Force {
		return fmt.Errorf("%s exists; name another file, or replace it with --force", c.File)
	}
	ctx, stop := untilStopped()
	defer stop()
	contents, err := withSite(c.configFlag, c.serverFlag, out, func(site *phones.Site) (store.Contents, error) { return site.Backup(ctx, c.File) })
	if err != nil {
		return err
	}
	return out.result(contents, func(w io.Writer) { fmt.Fprintf(w, "Wrote %s to %s\n", describeContents(contents), c.File) })
}
