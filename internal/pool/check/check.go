// Package check says whether the pools in front of a PostgreSQL fit, whether clients
// wait, which sessions sit idle in a transaction, and whether the data fits in memory.
//
// [Run] gathers [Facts] (read*.go), and then judges them with no server at hand
// (judge*.go). What could not be read becomes a finding too.
package check

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

// Options say what to examine.
type Options struct {
	Database *pool.Address
	Bouncer  *pool.Address // may be nil
	Role     string        // that the service logs in as, if not the one in Database

	Replicas, PoolSize int   // of the service; 0 if not known
	Memory             int64 // of the server's machine; 0 if not known

	Watch   time.Duration // how long to look for waiting clients
	MaxIdle time.Duration // in a transaction, past which a session fails the check
	Timeout time.Duration // for each login and statement
}

// A Report is all that a check found.
type Report struct {
	Target   string    `json:"target"`
	OK       bool      `json:"ok"` // no finding has failed
	Findings []Finding `json:"findings"`
	Facts    *Facts    `json:"facts"`
}

// A Finding answers one question.
type Finding struct {
	Check    string   `json:"check"`
	Status   Status   `json:"status"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence,omitempty"`
	Mend     string   `json:"mend,omitempty"`
}

// A Status is how a finding came out.
type Status string

// The statuses.
const (
	OK         Status = "ok"
	Warning    Status = "warning"
	Failed     Status = "failed"
	Unexamined Status = "not_examined"
)

// Run examines a database. It is an error only if nothing could be.
func Run(ctx context.Context, opts Options) (*Report, error) {
	facts, err := gather(ctx, &opts)
	if err != nil {
		return nil, err
	}
	findings := judge(facts, &opts)
	failed := slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Failed })
	return &Report{Target: opts.Database.String(), OK: !failed, Findings: findings, Facts: facts}, nil
}

func judge(facts *Facts, opts *Options) (findings []Finding) {
	for _, question := range []struct {
		check  string
		answer func(*Facts, *Options) *Finding // nil if the question does not arise
	}{
		{"postgres", judgeServerAccess},
		{"pgbouncer", judgeConsoleAccess},
		{"service_pools", judgeServicePools},
		{"pgbouncer_clients", judgeClientLimits},
		{"pgbouncer_pools", judgeBouncerPools},
		{"connections", judgeConnections},
		{"waiting_clients", judgeWaitingClients},
		{"lock_waits", judgeLockWaits},
		{"idle_in_transaction", judgeIdleSessions},
		{"memory", judgeMemory},
	} {
		if f := question.answer(facts, opts); f != nil {
			f.Check = question.check
			findings = append(findings, *f)
		}
	}
	return findings
}

func (f *Finding) say(status Status, format string, args ...any) *Finding {
	f.Status, f.Summary = status, fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) show(format string, args ...any) *Finding {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, args...))
	return f
}

func (f *Finding) mend(format string, args ...any) *Finding {
	f.Mend = fmt.Sprintf(format, args...)
	return f
}
