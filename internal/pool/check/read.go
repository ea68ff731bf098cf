package check

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

var errConsoleOnly = errors.New("the URL is that of pgbouncer's console")

// gather reads all that it may. A server that is too full to answer is a fact too.
func gather(ctx context.Context, opts *Options) (*Facts, error) {
	f := &Facts{}
	session, err := opts.Database.Connect(ctx, opts.Timeout)
	var mayBePooled bool
	switch {
	case err != nil && !isFull(err) && !isCutOff(err) && opts.Bouncer == nil:
		return nil, err
	case err != nil:
		f.serverErr, mayBePooled = err, isCutOff(err)
	case session.IsConsole():
		session.Close()
		f.serverErr, mayBePooled = errConsoleOnly, true
	default:
		defer session.Close()
		if f.Server, f.serverErr = session.Server(ctx, opts.Timeout, opts.Role); errors.Is(f.serverErr, pool.ErrNoRole) {
			return nil, f.serverErr
		}
		// PostgreSQL would have ended a slow statement itself. Silence is a pooler's queue.
		mayBePooled = f.Server != nil && f.Server.Pooled || errors.Is(f.serverErr, context.DeadlineExceeded) || isCutOff(f.serverErr)
	}

	watched := time.After(opts.Watch)
	if opts.Bouncer != nil || mayBePooled {
		f.Bouncer, f.consoleErr = readBouncer(ctx, cmp.Or(opts.Bouncer, opts.Database).Console(), serviceOf(f, opts), opts)
	}
	if f.Server != nil {
		f.Storage, f.storageErr = readStorage(ctx, session, opts.Timeout)
		select { // so that a session which was idle at the start has been so for long enough to tell
		case <-watched:
		case <-ctx.Done():
		}
		f.Activity, f.activityErr = readActivity(ctx, session, opts.Timeout)
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return f, nil
}

// isFull reports whether a login was refused for want of a connection.
func isFull(err error) bool {
	return postgres.Code(err) == "53300" || strings.Contains(pool.Reason(err), "no more connections allowed") ||
		strings.Contains(pool.Reason(err), "client connections exceeded")
}

// isCutOff reports whether pgbouncer says that it cannot reach PostgreSQL.
func isCutOff(err error) bool {
	return err != nil && (strings.Contains(pool.Reason(err), "server_login_retry") || strings.Contains(pool.Reason(err), "cannot connect to server"))
}

// A service is what is known of how one reaches its database through pgbouncer.
type service struct {
	entry    string // its name for the database, if that is known
	database string // PostgreSQL's
	port     int    // likewise
	user     string
}

func serviceOf(f *Facts, opts *Options) service {
	s := service{database: opts.Database.Database(), user: cmp.Or(opts.Role, opts.Database.User())}
	if opts.Bouncer != nil && opts.Bouncer.Database() != pool.ConsoleDatabase {
		s.entry = opts.Bouncer.Database()
	}
	if f.Server == nil || f.Server.Pooled {
		s.entry = s.database
	}
	if f.Server != nil {
		s.database, s.port = f.Server.Database, f.Server.Port
	}
	return s
}
