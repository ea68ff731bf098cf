package collector

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestFilesGoByTheHour(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "sinks: [{files: {dir: out}}, {name: sp, sources: [snowplow], files: {dir: sp}}]")
		time.Sleep(time.Hour - 10*time.Second)
		f.send(0, 2)
		time.Sleep(20 * time.Second)
		f.send(2, 2)
		if early := f.filesUnder("out"); len(early) > 0 {
			t.Errorf("within a minute: %v", early)
		}
		time.Sleep(2 * time.Minute)

		var folders []string
		for _, file := range f.filesUnder("out") {
			folders = append(folders, path.Dir(file))
		}
		if want := []string{"out/date=2000-01-01/hour=00", "out/date=2000-01-01/hour=01"}; !slices.Equal(folders, want) {
			t.Fatalf("got files in %v", folders)
		}
		wantRun(t, written[line](f, folders[1]), 2, 2)
		if others := f.filesUnder("sp"); len(others) > 0 {
			t.Errorf("a sink of another source has %v", others)
		}
		f.wantMetric(0, "sink_lag_events", "sp")
	})
}

func TestDeadLettersBlockNothingAndAreReplayed(t *testing.T) {
	schema := filepath.Join(t.TempDir(), "row.fbs")
	settings := fmt.Sprintf("sinks: [{files: {dir: out, every: 0s}, schema: %q}]", schema)
	bubble(t, func(t *testing.T) {
		testenv.WriteFile(t, schema, "table Row { id: string; price: byte; context: Context; } table Context { app: string; } root_type Row;")
		f := start(t, settings)
		f.do("POST /v1/batch", `{"batch":[{"price":0},{"price":300},{"price":"free"},{"price":"7"}],"context":{"app":"a"}}`).Expect(t, 200)
		sent := f.export()
		row := func(i, price int) string {
			return fmt.Sprintf(`{"id":%q,"price":%d,"context":{"app":"a"}}`, sent[i].ID, price)
		}
		want := func(letters int, rows ...string) {
			t.Helper()
			time.Sleep(3 * time.Second)
			var got []string
			for _, raw := range written[json.RawMessage](f, "out") {
				got = append(got, string(raw))
			}
			if slices.Sort(got); !slices.Equal(got, rows) || len(f.letters()) != letters {
				t.Fatalf("got %v and %+v, want %v and %d dead letters", got, f.letters(), rows, letters)
			}
			f.wantMetric(float64(letters), "dead_letters", "files")
		}
		want(2, row(0, 0), row(3, 7))
		if l := f.letters()[0]; !strings.Contains(l.Reason, "price") || fmt.Sprint(l.Event) != fmt.Sprint(sent[1]) {
			t.Errorf("got %+v, want %+v", l, sent[1])
		}

		testenv.WriteFile(t, schema, "table Row { id: string; price: int; context: Context; } table Context { app: string; } root_type Row;")
		must(t, f.configure(settings))
		if n, err := f.archive().Replay("files"); n != 2 || err != nil {
			t.Fatalf("queued %d: %v", n, err)
		}
		want(1, row(0, 0), row(1, 300), row(3, 7))

		must(t, f.stop())
		f = startOn(t, f.disk, settings)
		want(1, row(0, 0), row(1, 300), row(3, 7))
	})
}

func TestDeadLettersAreBounded(t *testing.T) {
	schema := testenv.Folder(t, map[string]string{"a.fbs": "table Row { never: string (required); } root_type Row;"}) + "/a.fbs"
	bubble(t, func(t *testing.T) {
		f := start(t, fmt.Sprintf("sinks: [{files: {dir: out, every: 0s}, schema: %q, dead_letters_size: 16KiB}]", schema))
		f.send(0, 200)
		time.Sleep(time.Second)
		kept := f.letters()
		if len(kept) < 10 || len(kept) > 40 || kept[len(kept)-1].Event.EventID != "199" {
			t.Fatalf("%d are kept", len(kept))
		}
		f.wantMetric(float64(200-len(kept)), "dead_letters_dropped_total", "files")
		f.wantMetric(0, "sink_lag_events", "files")
	})
}

func TestTailMissesNothingThatSinksRelease(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "spool: {max_size: 128KiB}\nsinks: [{files: {dir: out, every: 0s}}]")
		f.send(-1, 1)
		time.Sleep(time.Second)
		var out testenv.Log
		ctx, stop := context.WithCancel(t.Context())
		ended, since := make(chan error), time.Now()
		go func() { ended <- f.archive().Tail(ctx, &out, since) }()
		for n := range 300 {
			f.send(n, 1)
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(time.Second)
		stop()
		must(t, <-ended)
		wantRun(t, decodeAll[line](t, strings.NewReader(out.String())), 0, 300)
		if f.spool.Stats().First == 1 {
			t.Error("nothing was released")
		}
	})
}
