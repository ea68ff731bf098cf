package postgres

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// CheckURL says whether [Open] would take url. Its error never quotes it.
func CheckURL(url string) error {
	_, err := parse(url)
	return err
}

// spilled matches a URL whose password has an unescaped character that ends it early,
// so that the rest would be taken for a host or a database, and shown.
var spilled = regexp.MustCompile(`^\w+://[^/?#:]*:(?:[^@=]*[/?#][^@=]*@|[^@/?]*@[^@=]*@)`)

func parse(url string) (*pgxpool.Config, error) {
	const example = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with %-escapes for any of @:/?#% in the password"
	if url == "" {
		return nil, errors.New("it is empty; " + example)
	}
	if spilled.MatchString(url) {
		return nil, errors.New("it has an @ out of place; " + example)
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New(whyUnreadable(err) + "; " + example)
	}
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn.StatementCacheCapacity = 0
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 5*time.Second)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "evenkeel")
	conn.RuntimeParams["client_encoding"] = "UTF8"

	config.MinConns, config.MinIdleConns = 0, 0
	config.MaxConnIdleTime = 5 * time.Minute
	config.MaxConnLifetime, config.MaxConnLifetimeJitter = time.Hour, 15*time.Minute
	// A ping that meets the caller's deadline would cost the connection. A call that
	// finds its connection dead takes another instead.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	return config, nil
}

// whyUnreadable is pgx's reason, without the parts of its message that quote the URL:
// it cannot tell which is the password in one that it cannot read.
func whyUnreadable(err error) string {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return file.Error()
	}
	for _, setting := range []string{"sslmode", "sslnegotiation", "connect_timeout", "target_session_attrs", "port"} {
		if _, reason, _ := strings.Cut(err.Error(), "`: "); strings.Contains(reason, setting) {
			return "its " + setting + " is not valid"
		}
	}
	return "it cannot be read"
}
