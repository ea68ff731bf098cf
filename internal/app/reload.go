package app

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

func (p *process) reloadOnRequest(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.Reloads:
			_, _ = p.reload(ctx, false) // the log and the gauge tell the outcome
		}
	}
}

// reload reads the config again, and swaps in all of it or none.
func (p *process) reload(ctx context.Context, force bool) (Report, *access.Problem) {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	if problem := p.unready.Load(); problem != nil {
		return Report{}, problem
	}

	report, err := p.reread(ctx, force)
	if err != nil && ctx.Err() != nil {
		return Report{}, errStopping
	}
	p.metrics.recordReload(err)
	if err != nil {
		problem := refusal(err)
		p.log.Error("reload refused", "error", problem.Detail, "faults", problem.Faults)
		return Report{}, problem
	}
	p.log.Info("reloaded", "force", force, "services", report.Services)
	return report, nil
}

func (p *process) reread(ctx context.Context, force bool) (Report, error) {
	next, err := loadSettings(p.ConfigFile, p.offerings)
	if err != nil {
		return Report{}, &causeError{causeConfig, err}
	}
	if err := config.NeedRestart(p.settings.Load().fixed(p.offerings), next.fixed(p.offerings)); err != nil {
		return Report{}, &causeError{causeRestart, err}
	}
	return p.apply(ctx, next, force)
}

// apply changes nothing until every service has prepared.
func (p *process) apply(ctx context.Context, s *settings, force bool) (Report, error) {
	defer p.spareMemory()()

	commits, report, err := prepareAll(ctx, p.services, s, force)
	if err != nil {
		return Report{}, err
	}
	p.adopt(s)
	for _, commit := range commits {
		commit()
	}
	p.metrics.loaded.SetToCurrentTime()
	for _, warning := range report.Warnings {
		p.log.Warn("check the config", "warning", warning)
	}
	return report, nil
}

func refusal(err error) *access.Problem {
	faults := Faults(err)
	detail, _, _ := strings.Cut(err.Error(), "\n")
	if len(faults) > 1 {
		detail = fmt.Sprintf("%s (%d faults in all)", detail, len(faults))
	}
	return &access.Problem{Status: http.StatusUnprocessableEntity, Detail: "nothing was changed: " + detail, Faults: faults}
}
