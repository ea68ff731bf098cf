package pool

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience is how long after a statement's timeout its server may take to say so.
const patience = time.Second

// A Session is one connection, for one goroutine at a time.
//
// Each statement has a transaction of its own, which the server holds to reading, and
// which is rolled back. So not even a setting that the statement makes is left for
// whoever gets the server's connection from pgbouncer next.
type Session struct{ conn *pgconn.PgConn }

// Connect logs in.
func (a *Address) Connect(ctx context.Context, timeout time.Duration) (*Session, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var connected atomic.Bool
	config := a.config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connected.Load() { // a burst of these crashes pgbouncer 1.18
			return nil, errors.New("cancel requests are not sent")
		}
		return a.config.DialFunc(ctx, network, address)
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, &connectError{a, err}
	}
	connected.Store(true)
	return &Session{conn}, nil
}

type connectError struct {
	to    *Address
	cause error
}

func (e *connectError) Error() string {
	return fmt.Sprintf("cannot connect to %s: %s", e.to, Reason(e.cause))
}
func (e *connectError) Unwrap() error { return e.cause }

// Close logs out.
func (s *Session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = s.conn.Close(ctx) // the socket is closed either way
}

// IsClosed reports whether the connection was lost.
func (s *Session) IsClosed() bool { return s.conn.IsClosed() }

// IsConsole reports whether the other end is pgbouncer's console.
func (s *Session) IsConsole() bool {
	return strings.HasSuffix(s.conn.ParameterStatus("server_version"), "/bouncer")
}

// isPooled reports whether a pooler stands before the server process with that id. A
// pooler makes up the id that it gives at login.
func (s *Session) isPooled(backend int64) bool { return int64(s.conn.PID()) != backend }

// Run runs one statement, in one round trip, and returns how many rows it gave. The
// server ends it after timeout. A nil argument is NULL.
func (s *Session) Run(ctx context.Context, timeout time.Duration, sql string, types []uint32, args [][]byte) (rows int64, err error) {
	err = s.read(ctx, timeout, sql, types, args, func(*pgconn.ResultReader) { rows++ })
	return rows, err
}

// Rows is [Session.Run] for a statement whose rows are wanted.
func (s *Session) Rows(ctx context.Context, timeout time.Duration, sql string, args ...string) (rows []Row, err error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	err = s.read(ctx, timeout, sql, nil, values, func(r *pgconn.ResultReader) { rows = append(rows, rowOf(r)) })
	return rows, err
}

func (s *Session) read(ctx context.Context, timeout time.Duration, sql string, types []uint32, args [][]byte, each func(*pgconn.ResultReader)) error {
	ctx, cancel := context.WithTimeout(ctx, timeout+patience)
	defer cancel()
	var batch pgconn.Batch
	batch.ExecParams(begin, nil, nil, nil, nil)
	batch.ExecParams(limit(timeout), nil, nil, nil, nil)
	batch.ExecParams(sql, args, types, nil, nil)
	batch.ExecParams("rollback", nil, nil, nil, nil)
	defer s.rollBack(ctx) // an error skips the rest of the batch
	return eachRow(s.conn.ExecBatch(ctx, &batch), each)
}

// Describe has the server check a statement without running it. It returns the types
// of its parameters, and how many columns it gives.
func (s *Session) Describe(ctx context.Context, timeout time.Duration, sql string) (types []uint32, columns int, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+patience)
	defer cancel()
	defer s.rollBack(ctx)
	if err := s.conn.Exec(ctx, begin+";"+limit(timeout)).Close(); err != nil {
		return nil, 0, err
	}
	statement, err := s.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, 0, err
	}
	return statement.ParamOIDs, len(statement.Fields), nil
}

// Show reads one of the console's lists, such as "pools".
func (s *Session) Show(ctx context.Context, timeout time.Duration, list string) (rows []Row, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = eachRow(s.conn.Exec(ctx, "show "+list), func(r *pgconn.ResultReader) { rows = append(rows, rowOf(r)) })
	return rows, err
}

const begin = "begin read only"

func limit(timeout time.Duration) string {
	return "set local statement_timeout = " + strconv.FormatInt(max(timeout.Milliseconds(), 1), 10)
}

func (s *Session) rollBack(ctx context.Context) {
	if !s.conn.IsClosed() && s.conn.TxStatus() != 'I' && s.conn.Exec(ctx, "rollback").Close() != nil {
		s.Close()
	}
}

func eachRow(results *pgconn.MultiResultReader, each func(*pgconn.ResultReader)) error {
	for results.NextResult() {
		r := results.ResultReader()
		for r.NextRow() {
			each(r)
		}
		_, _ = r.Close() // results keeps the error
	}
	return results.Close()
}
