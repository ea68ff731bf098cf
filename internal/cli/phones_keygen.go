package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

type phonesKeygenCommand struct {
	File string `arg:"" help:"The file to write, which must not exist."`
}

func (*phonesKeygenCommand) Help() string {
	return `Keep a copy apart from the backups: without the key, neither they nor the store can be read.

Examples:

  evenkeel phones keygen phones.key`
}

func (c *phonesKeygenCommand) Run(out *output) error {
	ring, err := keyring.Generate(c.File)
	if err != nil {
		return err
	}
	return out.result(map[string]string{"file": c.File, "key": ring.Newest().String()}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote key %v to %s. Keep a copy apart from the backups.\n", ring.Newest(), c.File)
	})
}
