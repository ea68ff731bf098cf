package console

import (
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/doctor"
	"github.com/evenkeel-go/evenkeel/internal/doctor/view"
)

// traceTime is the limit that docs/console.md states.
const traceTime = 10 * time.Second

// A clinic examines one recording at a time, so that it takes at most a core from the
// services. Recordings never change, so it keeps what it has found.
type clinic struct {
	turn  chan struct{}
	found map[string]*doctor.Report // by id, without what only a page needs; guarded by turn
}

func newClinic() *clinic {
	return &clinic{turn: make(chan struct{}, 1), found: map[string]*doctor.Report{}}
}

func (s *sitting) findings(r *http.Request) (any, error) {
	return s.clinic.examine(r.Context(), s.Flight.Dir(), r.PathValue("id"), false)
}

// report is the text of a page, for the browser to save.
func (s *sitting) report(r *http.Request) (any, error) {
	report, err := s.clinic.examine(r.Context(), s.Flight.Dir(), r.PathValue("id"), true)
	if err != nil {
		return nil, err
	}
	var page strings.Builder
	err = view.Page(report).Write(&page)
	return page.String(), err
}

func (c *clinic) examine(ctx context.Context, dir, id string, whole bool) (*doctor.Report, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := c.find(dir, id); err != nil {
		return nil, err
	}
	if report := c.found[id]; report != nil && !whole {
		return report, nil
	}
	recording, err := capture.OpenRecording(filepath.Join(dir, id))
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	report, err := doctor.Examine(ctx, recording, doctor.Options{TraceTime: traceTime})
	if err != nil {
		return nil, err
	}
	brief := *report
	brief.Profiles, brief.Timeline, brief.Owner = nil, nil, nil
	c.found[id] = &brief
	return report, nil
}

// find admits only an id that is listed, so no path comes from the client. It also forgets
// the recordings that have gone.
func (c *clinic) find(dir, id string) error {
	recordings, err := flight.List(dir)
	if err != nil {
		return err
	}
	listed := func(id string) bool {
		return slices.ContainsFunc(recordings, func(r flight.Recording) bool { return r.ID == id })
	}
	for known := range c.found {
		if !listed(known) {
			delete(c.found, known)
		}
	}
	if !listed(id) {
		return access.NotFound("there is no such recording; a newer one may have taken its place")
	}
	return nil
}
