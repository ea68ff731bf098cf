package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/delivery"
)

type deliveryRollbackCommand struct {
	Number *int64 `arg:"" optional:"" name:"version" help:"The version to put live; by default, the one that the live version replaced."`
	To     *int64 `placeholder:"VERSION" help:"The same, as a flag."`
	configFlag
}

func (*deliveryRollbackCommand) Help() string {
	return `Each rollback undoes one more publish. Name a version to go straight to it, or forward again.

Examples:

  evenkeel delivery rollback --config evenkeel.yaml
  evenkeel delivery rollback 7 --config evenkeel.yaml`
}

func (c *deliveryRollbackCommand) Run(out *output) error {
	var number int64
	for _, given := range []*int64{c.Number, c.To} {
		if given != nil && (*given < 1 || number != 0) {
			return usageError{`name one version, by its number in "delivery versions"`}
		} else if given != nil {
			number = *given
		}
	}
	return withPublisher(c.configFlag, func(ctx context.Context, p delivery.Publisher) error {
		done, err := p.Rollback(ctx, number)
		if err != nil {
			return err
		}
		return out.result(done, func(w io.Writer) {
			if done.Was == done.Number {
				fmt.Fprintf(w, "Version %d was live already.\n", done.Number)
			} else {
				fmt.Fprintf(w, "In place of version %d, the live one is version %d, %v\n", done.Was, done.Number, summaryOf(done.Version))
			}
		})
	})
}
