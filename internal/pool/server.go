package pool

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Server is what any role may know of PostgreSQL's room for connections.
type Server struct {
	Version  string `json:"version"`
	Database string `json:"database"`
	Role     string `json:"role"`
	Port     int    `json:"-"`
	Pooled   bool   `json:"through_pooler"` // the session that read this
	// Limits bound the connections of Role to Database. The first is max_connections.
	Limits []Limit `json:"limits"`
	// Own counts the connections of Role to Database, but for the one that asked.
	Own int `json:"connections_of_role"`
}

// A Limit is a setting that refuses connections past a number.
type Limit struct {
	Name string `json:"name"`
	Most int    `json:"most"`
	Used int    `json:"used"` // but for the session that asked
}

// Clients is the SQL for the rows of pg_stat_activity that are other sessions. A role
// with few rights is not shown their backend_type.
const Clients = `(select * from pg_catalog.pg_stat_activity where pid <> pg_backend_pid() and datid is not null
	and usesysid is not null and coalesce(backend_type, 'client backend') = 'client backend')`

const serverSQL = `
with clients as ` + Clients + `
select split_part(current_setting('server_version'), ' ', 1) as version, pg_backend_pid() as backend, inet_server_port() as port,
	datname, datconnlimit, rolname, rolconnlimit, rolsuper,
	current_setting('max_connections') as max_connections,
	current_setting('superuser_reserved_connections')::int + coalesce(current_setting('reserved_connections', true), '0')::int as reserved,
	(select count(*) from clients) as clients,
	(select count(*) from clients where datid = d.oid) as of_database,
	(select count(*) from clients where usesysid = r.oid) as of_role,
	(select count(*) from clients where datid = d.oid and usesysid = r.oid) as own
from pg_catalog.pg_database d, pg_catalog.pg_roles r
where datname = current_database() and rolname = coalesce(nullif($1, ''), session_user)`

// ErrNoRole is that of a role which the server does not have.
var ErrNoRole = errors.New("there is no such role")

// Server reads the limits on a role, which is the session's own if it is "".
func (s *Session) Server(ctx context.Context, timeout time.Duration, role string) (*Server, error) {
	rows, err := s.Rows(ctx, timeout, serverSQL, role)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%w as %q", ErrNoRole, role)
	}
	r := rows[0]
	most, reserved := r.Int("max_connections"), r.Int("reserved")
	server := &Server{
		Version: r["version"], Database: r["datname"], Role: r["rolname"], Port: r.Int("port"),
		Pooled: s.isPooled(r.Int64("backend")), Own: r.Int("own"),
		Limits: []Limit{{fmt.Sprintf("max_connections (%d, less %d reserved)", most, reserved), most - reserved, r.Int("clients")}},
	}
	for _, limit := range []Limit{
		{"the CONNECTION LIMIT of database " + server.Database, r.Int("datconnlimit"), r.Int("of_database")},
		{"the CONNECTION LIMIT of role " + server.Role, r.Int("rolconnlimit"), r.Int("of_role")},
	} {
		if limit.Most >= 0 && !r.Bool("rolsuper") {
			server.Limits = append(server.Limits, limit)
		}
	}
	return server, nil
}
