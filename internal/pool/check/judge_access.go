package check

import (
	"context"
	"errors"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

func judgeServerAccess(facts *Facts, _ *Options) *Finding {
	err := facts.serverErr
	if err == nil {
		return nil
	}
	const unread = "so PostgreSQL's limits, sessions and memory were not examined"
	f := new(Finding).show("%s", pool.Reason(err))
	switch {
	case errors.Is(err, errConsoleOnly):
		return f.say(Unexamined, "No database was named, %s.", unread).mend("Give the database's URL, and the console's with --pgbouncer.")
	case isFull(err):
		return f.say(Failed, "No connection is free, %s.", unread).
			mend("Make the pools smaller. To see who holds the connections, give PostgreSQL's own address and a superuser, for whom some are reserved.")
	case errors.Is(err, context.DeadlineExceeded):
		return f.say(Failed, "This check's own query was kept waiting, as any client's would be, %s.", unread).
			mend("Give PostgreSQL's own address, and pgbouncer's with --pgbouncer, to see what holds its connections.")
	}
	return f.say(Failed, "The database could not be read, %s.", unread).mend("Check the URL, and that the server is up.")
}

func judgeConsoleAccess(facts *Facts, opts *Options) *Finding {
	const mend = "Give --pgbouncer postgres://USER@HOST:PORT/pgbouncer, with a user that pgbouncer's stats_users lists."
	f := new(Finding)
	switch {
	case facts.consoleErr != nil && opts.Bouncer != nil:
		return f.say(Failed, "The console at %s could not be read, so pgbouncer's pools and queues were not examined.", opts.Bouncer.Console()).
			show("%s", pool.Reason(facts.consoleErr)).mend(mend)
	case facts.consoleErr != nil:
		return f.say(Unexamined, "The URL leads through a pooler, whose console did not let this role in, so its pools and queues were not examined.").
			show("%s", pool.Reason(facts.consoleErr)).mend(mend)
	case facts.Bouncer == nil:
		return nil
	}
	switch p := facts.Bouncer.Pool; {
	case p.Paused:
		return f.say(Failed, "Database %s is paused in pgbouncer, so all of its clients wait.", p.Database).mend("Run RESUME %s on the console.", p.Database)
	case p.Disabled:
		return f.say(Failed, "Database %s is disabled in pgbouncer, which refuses new clients.", p.Database).mend("Run ENABLE %s on the console.", p.Database)
	case facts.Bouncer.Assumed:
		return f.say(Warning, "pgbouncer lists no entry for database %s, so its default pool is assumed. An entry made by * is listed only while it is in use.", p.Database).
			mend("Check that this is the pgbouncer which the service uses.")
	}
	return nil
}
