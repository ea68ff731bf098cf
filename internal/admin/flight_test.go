package admin

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestFlightOffSaysHowToTurnItOn(t *testing.T) {
	url := start(t, false) + flightPath
	testenv.Get(t, url).Expect(t, 404, "flight: {}")
	testenv.Do(t, "POST", url, "").Expect(t, 404, "flight: {}")
}

func TestFlightRoutes(t *testing.T) {
	dir := t.TempDir()
	recorder, err := flight.Start(flight.Options{Dir: dir, Gap: time.Hour, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recorder.Stop)
	base := startWith(t, false, recorder)
	url := base + flightPath
	testenv.Get(t, url).Expect(t, 200, `{"recordings":[]}`)
	testenv.Get(t, url+"/latest/trace.out").Expect(t, 404, "no such recording")
	testenv.Do(t, "POST", url, "", "Origin: https://site.example").Expect(t, 403)
	testenv.Do(t, "DELETE", url, "").Expect(t, 405)

	reply := testenv.Do(t, "POST", url+"?note=%3Cb%3E", "").Expect(t, 201, `"cause":"asked"`)
	var saved listing
	if err := json.Unmarshal([]byte(reply.Body), &saved); err != nil || saved.Note != "<b>" || reply.Header.Get("Location") != saved.Path {
		t.Fatalf("got %+v: %v", reply, err)
	}
	if again := testenv.Do(t, "POST", url, "").Expect(t, 429); len(again.Header.Get("Retry-After")) != len("3600") {
		t.Errorf("got %v", again.Header)
	}
	for _, path := range []string{"", "/", "/latest", "/" + saved.ID + "/", "/latest/recording.json"} {
		testenv.Get(t, url+path).Expect(t, 200, saved.ID)
	}
	for name := range saved.Files {
		want, err := os.ReadFile(filepath.Join(dir, saved.ID, name))
		if got := testenv.Get(t, base+saved.Path+name).Expect(t, 200).Body; got != string(want) || err != nil {
			t.Errorf("%s: served %d bytes of %d: %v", name, len(got), len(want), err)
		}
	}

	testenv.WriteFile(t, filepath.Join(dir, "private"), "secret")
	testenv.WriteFile(t, filepath.Join(dir, saved.ID, "private"), "secret")
	for _, path := range []string{"/private", "/latest/private", "/latest/..%2Fprivate", "/%2E/private"} {
		testenv.Get(t, url+path).Expect(t, 404)
	}
}
