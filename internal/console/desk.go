package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
)

const draftLifetime = time.Hour

var (
	errDeskBusy  = &access.Problem{Status: http.StatusConflict, Detail: "another book is being checked, or put live; try again when that is done"}
	errDraftGone = &access.Problem{Status: http.StatusConflict, Detail: "this upload is over an hour old, or another has taken its place; upload it again"}
)

// A desk holds the one uploaded book that awaits a decision, in a temporary folder.
type desk struct {
	mu     sync.Mutex
	id     string // empty if there is none
	dir    string
	draft  *delivery.Draft
	expiry *time.Timer
}

// receive reviews the book that a request carries. If it has no faults, it takes the place
// of the one that was there, and gets an id.
func (d *desk) receive(r *http.Request, review func(context.Context, string) (*delivery.Draft, error)) (id string, _ *delivery.Draft, _ error) {
	if !d.mu.TryLock() {
		return "", nil, errDeskBusy
	}
	defer d.mu.Unlock()
	dir, err := os.MkdirTemp("", "evenkeel-upload-")
	if err != nil {
		return "", nil, fmt.Errorf("there is nowhere to keep the upload; give the server a writable TMPDIR: %w", err)
	}
	defer func() {
		if id == "" {
			_ = os.RemoveAll(dir) // the system clears what cannot be
		}
	}()
	book, err := saveUpload(r, dir, uploadLimits)
	if err != nil {
		return "", nil, err
	}
	draft, err := review(r.Context(), book)
	if err != nil || !draft.OK {
		return "", draft, err
	}
	d.drop()
	kept := rand.Text()
	d.id, d.dir, d.draft = kept, dir, draft
	d.expiry = time.AfterFunc(draftLifetime, func() { _ = d.settle(kept, func(*delivery.Draft) error { return nil }) })
	return kept, draft, nil
}

// settle acts on a draft, and drops it unless that fails.
func (d *desk) settle(id string, act func(*delivery.Draft) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.id == "" || id != d.id {
		return errDraftGone
	}
	if err := act(d.draft); err != nil {
		return err
	}
	d.drop()
	return nil
}

func (d *desk) clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.drop()
}

func (d *desk) drop() {
	if d.id != "" {
		d.expiry.Stop()
		_ = os.RemoveAll(d.dir) // the system clears what cannot be
		d.id, d.dir, d.draft = "", "", nil
	}
}
