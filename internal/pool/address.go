// Package pool is what "evenkeel pool check" and "evenkeel pool tune" share: a way
// into someone else's PostgreSQL that changes nothing there, and shows no password.
//
// Package check judges the pools in front of a server, tune measures them, and
// params reads the parameters that tune sends.
package pool

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// An Address is a database, and how to log in to it.
type Address struct{ config *pgconn.Config }

// ParseAddress reads a URL, or libpq's key=value form. Its error never quotes it.
func ParseAddress(text string) (*Address, error) {
	text = strings.TrimSpace(text)
	if err := postgres.CheckURL(text); err != nil {
		return nil, err
	}
	parsed, err := pgxpool.ParseConfig(text) // which takes a service's own pool_* settings out
	if err != nil {
		return nil, errors.New("it cannot be read")
	}
	config := &parsed.ConnConfig.Config
	config.Database = cmp.Or(config.Database, config.User)
	config.RuntimeParams["application_name"] = "evenkeel pool"
	config.RuntimeParams["client_encoding"] = "UTF8"
	return &Address{config}, nil
}

// ConsoleDatabase is the name under which pgbouncer serves its console.
const ConsoleDatabase = "pgbouncer"

// Console returns the address of the console, if this is one of pgbouncer's.
func (a *Address) Console() *Address {
	config := a.config.Copy()
	config.Database, config.ValidateConnect = ConsoleDatabase, nil
	config.RuntimeParams = map[string]string{"application_name": config.RuntimeParams["application_name"]}
	return &Address{config}
}

// Database returns the name that is asked for.
func (a *Address) Database() string { return a.config.Database }

// User returns the role that logs in.
func (a *Address) User() string { return a.config.User }

// String names the server and the database.
func (a *Address) String() string {
	return Plain(net.JoinHostPort(a.config.Host, strconv.Itoa(int(a.config.Port))) + "/" + a.config.Database)
}
