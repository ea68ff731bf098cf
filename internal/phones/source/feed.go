package source

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

const (
	pollInterval = time.Second
	pageTimeout  = 10 * time.Second
)

// A Feed keeps a roster in step with a service's list of changes.
type Feed struct {
	*client
	url    *url.URL
	roster *lookup.Roster
	log    *slog.Logger

	cursor  string
	synced  bool // the roster has all changes up to the cursor
	failing bool
}

// NewFeed returns a feed that has not been read.
func NewFeed(changesURL string, roster *lookup.Roster, log *slog.Logger) (*Feed, error) {
	parsed, err := url.Parse(changesURL)
	return &Feed{client: newClient(1), url: parsed, roster: roster, log: log}, err
}

// Sync reads the whole feed, trying until it has or ctx ends.
func (f *Feed) Sync(ctx context.Context) error {
	for !f.poll(ctx, func(string) {}) {
		if !pause(ctx) {
			return ctx.Err()
		}
	}
	return nil
}

// Follow applies changes until ctx ends, and tells changed of each seller.
func (f *Feed) Follow(ctx context.Context, changed func(user string)) {
	for pause(ctx) {
		f.poll(ctx, changed)
	}
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollInterval):
		return true
	}
}

// poll logs when the feed starts to fail, and when it stops.
func (f *Feed) poll(ctx context.Context, changed func(user string)) (ok bool) {
	err := f.catchUp(ctx, changed)
	if errors.Is(err, statusError(http.StatusGone)) {
		f.synced = false // the service has forgotten our cursor
	}
	if err != nil && !f.failing && ctx.Err() == nil {
		f.log.Error("cannot read changes_url; trying each second", "error", err)
	} else if err == nil && f.failing {
		f.log.Info("changes_url answers again")
	}
	f.failing = err != nil
	return err == nil
}

// catchUp reads a whole feed into a new roster, so that reveals never see a part of its history.
func (f *Feed) catchUp(ctx context.Context, changed func(user string)) error {
	roster := f.roster
	if !f.synced || f.cursor == "" {
		roster, f.cursor, f.synced = lookup.NewFeedRoster(), "", false
	}
	for {
		asked := time.Now()
		page, err := f.readPage(ctx)
		if err != nil {
			return err
		}
		for _, change := range page.Changes {
			changed(string(change.User))
			roster.Set(string(change.User), *change.Enabled)
		}
		if f.cursor = string(*page.Cursor); page.More {
			continue
		}
		if !f.synced {
			f.roster.Replace(roster)
		}
		f.synced = true
		f.roster.Confirm(asked)
		return nil
	}
}

type page struct {
	Changes []change
	Cursor  *scalar
	More    bool
}

type change struct {
	User    scalar `json:"user"`
	Enabled *bool  `json:"enabled"`
}

func (f *Feed) readPage(ctx context.Context) (p page, err error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	target, query := *f.url, f.url.Query()
	query.Set("after", f.cursor)
	target.RawQuery = query.Encode()
	var changes json.RawMessage // which may be null, as Go writes an empty list, but must be there
	if err := f.call(ctx, target.String(), nil, fields{"changes": &changes, "cursor": &p.Cursor, "more": &p.More}); err != nil {
		return p, err
	}
	switch {
	case json.Unmarshal(changes, &p.Changes) != nil:
		return p, errors.New(`its reply has no list of "changes"`)
	case p.Cursor == nil:
		return p, errors.New(`its reply has no "cursor"`)
	case p.More && (*p.Cursor == "" || string(*p.Cursor) == f.cursor):
		return p, errors.New(`it says that there is "more", but its "cursor" does not move`)
	case *p.Cursor == "" && len(p.Changes) == 0:
		*p.Cursor = scalar(f.cursor) // and not the whole history again
	}
	for _, change := range p.Changes {
		if change.Enabled == nil || !lookup.IsID([]byte(change.User)) {
			return p, errors.New(`a change lacks "enabled", or a "user" that is an ID`)
		}
	}
	return p, nil
}
