package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/phones"
)

type phonesRotateKeyCommand struct{ configFlag }

func (*phonesRotateKeyCommand) Help() string {
	return `Stop the server first. It adds a key to the key file, and writes the store anew with it. If it is
interrupted the store still opens, and running it again finishes with the same key.

With store: postgres, replicas may run. It then stops after adding the key, and says so: give each
the new key file and restart it, and run this again.

Older keys stay in the file, for older backups. Remove their lines once those are gone.

Examples:

  evenkeel phones rotate-key --config evenkeel.yaml`
}

func (c *phonesRotateKeyCommand) Run(out *output) error {
	r, err := withSite(c.configFlag, serverFlag{}, out, (*phones.Site).RotateKey)
	if err != nil {
		return err
	}
	return out.result(r, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s anew, with key %s. Save a copy of the key file.\n", describeContents(r.Contents), r.Key)
	})
}
