package cli

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/phones"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

type phonesCommands struct {
	Keygen    phonesKeygenCommand    `cmd:"" help:"Make the key that real numbers are encrypted with."`
	Import    phonesImportCommand    `cmd:"" help:"Load sellers, or their leases, from a table."`
	Backup    phonesBackupCommand    `cmd:"" help:"Write an encrypted backup."`
	Restore   phonesRestoreCommand   `cmd:"" help:"Make the store from a backup."`
	RotateKey phonesRotateKeyCommand `cmd:"" help:"Encrypt the store with a new key."`
	Move      phonesMoveCommand      `cmd:"" help:"Move the embedded store to PostgreSQL."`
}

// withSite runs a command on the data that a config names, with a progress bar.
func withSite[Result any](config configFlag, server serverFlag, out *output, run func(*phones.Site) (Result, error)) (result Result, _ error) {
	site, err := app.PhonesSite(config.Config, out.stderr)
	if err != nil {
		return result, err
	}
	defer site.DB.Close()
	if server.Server != "" {
		site.ServerURL, site.UseServer = string(server.Server), true
	}
	bar := newRowBar(out)
	defer bar.close()
	site.Progress = bar.set
	return run(site)
}

// serverFlag is for the commands that also work through a running server.
type serverFlag struct {
	Server config.URL `placeholder:"URL" help:"Go through this server. By default, one is called at the config's listen if it holds the store."`
}

func describeContents(c store.Contents) string {
	return fmt.Sprintf("%s, %s and %s", count(c.Numbers, "real number"), count(c.PoolNumbers, "pool number"), count(c.Calls, "call"))
}
