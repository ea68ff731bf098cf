package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/app"
)

type serveCommand struct{ configFlag }

func (*serveCommand) Help() string {
	return `It prints its addresses once it is ready, and logs to stderr. SIGHUP reloads the config and
the data. SIGTERM or Ctrl-C finishes the requests under way and stops; a second one stops at once.

Examples:

  evenkeel serve
  evenkeel serve --config /etc/evenkeel/evenkeel.yaml`
}

func (c *serveCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)

	return app.Run(ctx, app.Options{
		ConfigFile: c.Config,
		Log:        out.stderr,
		Reloads:    reloads,
		Ready: func(urls app.URLs) {
			_ = out.result(urls, func(w io.Writer) { // serving goes on without a stdout
				fmt.Fprintf(w, "Serving on %s, with admin on %s\n", urls.Services, urls.Admin)
				if urls.Gateway != "" {
					fmt.Fprintf(w, "The gateway is on %s\n", urls.Gateway)
				}
			})
		},
	})
}
