package source

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
)

func TestFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type pages = map[string]string // by cursor
		var served atomic.Pointer[pages]
		roster := lookup.NewFeedRoster()
		f, _ := NewFeed("http://source.example/?v=2", roster, slog.New(slog.DiscardHandler))
		connect(t, f.client, func(w http.ResponseWriter, r *http.Request) {
			page, ok := (*served.Load())[r.FormValue("after")]
			if !ok || r.FormValue("v") != "2" {
				w.WriteHeader(http.StatusGone)
			}
			_, _ = io.WriteString(w, page)
		})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		served.Store(&pages{})
		go func() {
			if f.Sync(ctx) == nil {
				f.Follow(ctx, func(string) {})
			}
		}()

		const first = `{"changes":[{"user":"1","enabled":true},{"user":2,"enabled":true}],"cursor":"a&b","more":true}`
		for i, step := range []struct {
			pages     pages
			sellers   int
			confirmed bool
		}{
			{pages{"": first, "a&b": `{}`}, 0, false},
			{pages{"": first, "a&b": `{"changes":[{"user":"3","enabled":true}],"cursor":7}`, "7": `{"changes":[],"cursor":""}`}, 3, true},
			{pages{"7": `{"changes":[{"user":"1","enabled":false}],"cursor":"8"}`, "8": `{"changes":null,"cursor":"8"}`}, 2, true},
			{pages{"8": `{"changes":[{"user":"2"}],"cursor":"9"}`}, 2, false},
			{pages{"8": `{"changes":[],"cursor":"8","more":true}`}, 2, false},
			{pages{"8": `{"changes":[],"cursor":"","more":true}`}, 2, false},
			{pages{"8": `{"cursor":"8"}`}, 2, false},
			{pages{"8": `{"changes":[],"cursor":"8","error":"down"}`}, 2, false},
			{pages{"": `{"changes":[{"user":"9","enabled":true}],"cursor":"z"}`, "z": `{"changes":[],"cursor":"z"}`}, 1, true},
			// An empty cursor leads back to the start, and half of that history must not show.
			{pages{"z": `{"changes":[{"user":"9","enabled":true}],"cursor":""}`, "": first, "a&b": `{}`}, 1, false},
		} {
			served.Store(&step.pages)
			time.Sleep(5500 * time.Millisecond)
			if sellers, at := roster.Status(); sellers != step.sellers || (time.Since(at) <= pollInterval) != step.confirmed {
				t.Errorf("step %d: %d sellers, confirmed %v ago", i, sellers, time.Since(at))
			}
		}
	})
}
