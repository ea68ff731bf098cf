package cli

import (
	"errors"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/pool/check"
)

type poolCheckCommand struct {
	Target poolTarget `embed:""`

	Pgbouncer *string         `placeholder:"URL" help:"pgbouncer's console, as one of its stats_users."`
	Replicas  *int            `placeholder:"N" help:"How many replicas the service runs."`
	PoolSize  *int            `placeholder:"N" help:"The most connections that each replica opens."`
	Role      string          `placeholder:"NAME" help:"The role that the service logs in as, if it is not the URL's."`
	Memory    config.Size     `placeholder:"SIZE" help:"The memory of PostgreSQL's machine, such as 64GiB. The default is effective_cache_size."`
	Watch     config.Duration `default:"1s" help:"How long to watch for waiting clients."`
	MaxIdle   config.Duration `default:"5s" help:"Fail if a session has been idle in a transaction for this long."`
	Timeout   config.Duration `default:"5s" help:"The limit on each login and statement."`
}

func (*poolCheckCommand) Help() string {
	return `It works for any PostgreSQL, changes nothing, and needs no special rights: it says what its role
could not examine. If the URL leads through pgbouncer, the console is tried there with the same
login. The exit status is 1 if a check fails; a warning leaves it at 0.

Examples:

  evenkeel pool check "$DATABASE_URL"
  evenkeel pool check "$DATABASE_URL" --pgbouncer postgres://stats@db:6432/pgbouncer --replicas 6 --pool-size 8
  evenkeel pool check 'host=db user=shop dbname=shop' --memory 64GiB --json`
}

func (c *poolCheckCommand) Validate() error {
	const most = 100_000
	for _, n := range []*int{c.Replicas, c.PoolSize} {
		if n != nil && (*n < 1 || *n > most) {
			return errors.New("--replicas and --pool-size must be from 1 to 100000")
		}
	}
	switch {
	case time.Duration(max(c.Watch, c.Timeout)) > time.Hour:
		return errors.New("--watch and --timeout can be at most an hour")
	case c.Timeout == 0:
		return errors.New("--timeout must be above zero")
	}
	return nil
}

func (c *poolCheckCommand) Run(out *output) (err error) {
	opts := check.Options{
		Role: c.Role, Memory: int64(c.Memory),
		Watch: time.Duration(c.Watch), MaxIdle: time.Duration(c.MaxIdle), Timeout: time.Duration(c.Timeout),
	}
	if opts.Database, err = c.Target.address(); err != nil {
		return err
	}
	if c.Pgbouncer != nil {
		if opts.Bouncer, err = pool.ParseAddress(*c.Pgbouncer); err != nil {
			return usageError{"--pgbouncer: " + err.Error()}
		}
	}
	if c.Replicas != nil {
		opts.Replicas = *c.Replicas
	}
	if c.PoolSize != nil {
		opts.PoolSize = *c.PoolSize
	}

	ctx, release := untilStopped()
	defer release()
	found, err := check.Run(ctx, opts)
	if err != nil {
		return err
	}
	if err := out.result(found, found.WriteText); err != nil || found.OK {
		return err
	}
	return errReported
}
