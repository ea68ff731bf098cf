package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

const (
	longWait = 1.0 // seconds
	// Waits matter once they add this much to the time that transactions take.
	notableWaits = 0.1
)

func judgeWaitingClients(facts *Facts, opts *Options) *Finding {
	f := new(Finding)
	if facts.Bouncer == nil {
		if facts.pooled() {
			return nil // judgeConsoleAccess says why
		}
		return f.say(Unexamined, "PostgreSQL has no queue for connections, so any wait for one is in a pooler, or in the service's own pool.").
			mend("If there is a pgbouncer, give its console with --pgbouncer. Otherwise see the service's metrics.")
	}
	p, w := facts.Bouncer.Pool, facts.Bouncer.Waits
	if w.MostWaiting > 0 {
		f.show("cl_waiting was up to %d, and above 0 at %d of %d looks; the longest wait was %s", w.MostWaiting, w.LooksWithQueue, w.Looks, seconds(w.LongestSeconds))
	}
	w.Watched.showIn(f, fmt.Sprintf("over %v", opts.Watch))
	w.Ever.showIn(f, "since pgbouncer started")
	if len(w.Elsewhere) > 0 {
		f.show("clients of other databases waited: %s", strings.Join(w.Elsewhere[:min(len(w.Elsewhere), mostShown)], ", "))
	}
	switch {
	case w.LongestSeconds >= longWait || w.Looks > 1 && 2*w.LooksWithQueue > w.Looks:
		f.say(Failed, "Clients wait in pgbouncer for a connection to %s: up to %d at once.", p.Database, w.MostWaiting)
	case w.MostWaiting > 0 || w.Watched.waitedMuch():
		f.say(Warning, "Clients wait in pgbouncer now and then for a connection to %s.", p.Database)
	case w.Ever.waitedMuch():
		f.say(Warning, "No client waits for a connection to %s now, but they have done.", p.Database)
	case len(w.Elsewhere) > 0:
		return f.say(Warning, "No client waits for a connection to %s, but those of other databases do.", p.Database).mend("Check those databases too.")
	default:
		return f.say(OK, "No client waits in pgbouncer for a connection to %s.", p.Database)
	}
	if facts.Server == nil && p.Servers == 0 {
		return f.mend("pgbouncer has no connection to PostgreSQL. Bring that back first.")
	}
	if a := facts.Activity; a != nil && len(a.Idle)+len(a.Blocked) > 0 {
		return f.mend("First free the connections that sit idle in a transaction or wait for locks.")
	}
	return f.mend("Shorten the transactions, or raise %s if \"evenkeel pool tune\" shows that PostgreSQL gains from it.", p.room().Name)
}

// waitedMuch allows for the logins of a pool's first connections, which count as waits.
func (t Traffic) waitedMuch() bool {
	return t.WaitSeconds >= longWait && t.WaitSeconds > notableWaits*t.WorkSeconds
}

func (t Traffic) showIn(f *Finding, when string) {
	if n := float64(t.Transactions); n > 0 {
		f.show("%s, %s waited %s and took %s on average", when, count(int(t.Transactions), "transaction"), seconds(t.WaitSeconds/n), seconds(t.WorkSeconds/n))
	}
}

func judgeLockWaits(facts *Facts, _ *Options) *Finding {
	if facts.Activity == nil {
		return unread(facts.activityErr, "Waits for locks")
	}
	blocked, f := facts.Activity.Blocked, new(Finding)
	if len(blocked) == 0 {
		return f.say(OK, "No session waits for a lock.")
	}
	for _, s := range blocked[:min(len(blocked), mostShown)] {
		f.show("%s has waited %s for %s: %s", s.name(), seconds(s.Seconds), pids(s.BlockedBy), s.excerpt())
	}
	f.showRest(len(blocked))
	status := Warning
	if blocked[0].Seconds >= longWait {
		status = Failed
	}
	return f.say(status, "Waiting for a lock, and holding a connection meanwhile: %s.", count(len(blocked), "session")).
		mend("Shorten the transactions that hold the locks, and set lock_timeout for migrations.")
}

func judgeIdleSessions(facts *Facts, opts *Options) *Finding {
	const grant = "To see every session, GRANT pg_read_all_stats to this role, and leave track_activities on."
	a, f := facts.Activity, new(Finding)
	switch {
	case a == nil:
		return unread(facts.activityErr, "Sessions")
	case len(a.Idle) == 0 && a.Hidden > 0:
		return f.say(Unexamined, "The state of %s is hidden from this role. Of the rest, none sits idle in a transaction.", count(a.Hidden, "session")).mend(grant)
	case len(a.Idle) == 0:
		return f.say(OK, "No session sits idle in a transaction.")
	}
	status := Warning
	for i, s := range a.Idle {
		blocks := ""
		if n := a.blockedBy(s.PID); n > 0 {
			status, blocks = Failed, ", and blocks "+count(n, "session")
		} else if s.Seconds >= opts.MaxIdle.Seconds() {
			status = Failed
		}
		if i < mostShown {
			f.show("%s has been idle for %s%s, after: %s", s.name(), seconds(s.Seconds), blocks, s.excerpt())
		}
	}
	f.showRest(len(a.Idle))
	f.say(status, "Idle in a transaction, which holds a connection and its locks: %s.", count(len(a.Idle), "session")).
		mend("Have the client commit before it does other work. SELECT pg_terminate_backend(%d) ends the longest now.", a.Idle[0].PID)
	if a.IdleTimeout == "0" {
		f.Mend += " Set idle_in_transaction_session_timeout, which is off."
	}
	if a.Hidden > 0 {
		f.show("not examined: %s, whose state is hidden from this role", count(a.Hidden, "session"))
		f.Mend += " " + grant
	}
	return f
}

func (a *Activity) blockedBy(pid int) (n int) {
	for _, s := range a.Blocked {
		if slices.Contains(s.BlockedBy, pid) {
			n++
		}
	}
	return n
}

// unread is nil if there is no error, since the server was not reached at all.
func unread(err error, what string) *Finding {
	if err == nil {
		return nil
	}
	return new(Finding).say(Unexamined, "%s could not be read.", what).show("%s", pool.Reason(err)).
		mend("Use a role that has pg_monitor, or give more time with --timeout.")
}

func (s *Session) name() string {
	about := slices.DeleteFunc([]string{s.Role + " in " + s.Database, s.Application, s.Client}, func(part string) bool { return part == "" })
	return fmt.Sprintf("pid %d (%s)", s.PID, strings.Join(about, ", "))
}

func (s *Session) excerpt() string {
	const most = 160
	if text := []rune(s.Query); len(text) > most {
		return string(text[:most]) + "…"
	}
	return cmp.Or(s.Query, "no statement")
}

func pids(list []int) string {
	if len(list) == 0 {
		return "a session that has since let go"
	}
	return "pid " + strings.ReplaceAll(strings.Trim(fmt.Sprint(list[:min(len(list), mostShown)]), "[]"), " ", ", ")
}
