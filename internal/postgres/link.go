package postgres

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// redial is how long a failure to connect stands for the attempts after it, so that a
// server which is starting is not met by one for each request.
const redial = 100 * time.Millisecond

// A link is the way to one server: it dials, and remembers whether that works.
type link struct {
	name string
	log  *slog.Logger

	gone   context.Context
	hangUp context.CancelFunc

	mu       sync.Mutex
	failure  error // of the last attempt to connect
	failedAt time.Time
}

// connecting marks the context of a dial that is for a session.
type connecting struct{}

func newLink(config *pgxpool.Config, log *slog.Logger) *link {
	conn := config.ConnConfig
	l := &link{name: net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database, log: log}
	l.gone, l.hangUp = context.WithCancel(context.Background())
	conn.DialFunc = l.dial
	conn.Tracer = l
	config.BeforeConnect = func(context.Context, *pgx.ConnConfig) error { return l.recentFailure() }
	return l
}

// dial refuses the cancel request that pgx sends whenever it gives a connection up.
// A burst of those crashes pgbouncer 1.18, and statement_timeout has done their job.
func (l *link) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if ctx.Value(connecting{}) == nil {
		return nil, errors.New("cancel requests are not sent")
	}
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	// pgx waits 15 s for a frozen server to say goodbye. A process that is stopping should not.
	release := context.AfterFunc(l.gone, func() { time.AfterFunc(redial, func() { _ = conn.Close() }) })
	return &socket{conn, release}, nil
}

type socket struct {
	net.Conn
	release func() bool
}

func (s *socket) Close() error {
	s.release()
	return s.Conn.Close()
}

func (l *link) recentFailure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.failedAt) < redial {
		return l.failure
	}
	return nil
}

func (l *link) isFailing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure != nil
}

// TraceConnectStart is that of a pgx.ConnectTracer.
func (l *link) TraceConnectStart(ctx context.Context, _ pgx.TraceConnectStartData) context.Context {
	return context.WithValue(ctx, connecting{}, true)
}

// TraceConnectEnd logs when connecting stops working, and when it works again.
func (l *link) TraceConnectEnd(_ context.Context, end pgx.TraceConnectEndData) {
	if l.gone.Err() != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case end.Err != nil && l.failure == nil:
		l.log.Warn("cannot connect to PostgreSQL", "server", l.name, "error", brief(end.Err).Error())
	case end.Err == nil && l.failure != nil:
		l.log.Info("connected to PostgreSQL again", "server", l.name)
	}
	l.failure, l.failedAt = end.Err, time.Now()
}

// TraceQueryStart does nothing, but pgx takes no tracer without it.
func (*link) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

// TraceQueryEnd does nothing, likewise.
func (*link) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// brief finds the cause among a failure's lines: one for each address, with TLS and without.
func brief(err error) error {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); !ok {
		return err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure
	}
	return err
}
