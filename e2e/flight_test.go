package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestFlightIsOffByDefault(t *testing.T) {
	s := testenv.Serve(t, testenv.AnyService(t))
	testenv.Get(t, s.AdminURL+"/debug/flight").Expect(t, 404, "the flight recorder is off")
}

func TestSlowRequestLeavesARecordingThatGoOpens(t *testing.T) {
	dir := t.TempDir()
	s := testenv.Serve(t, testenv.AnyService(t)+fmt.Sprintf("flight: {dir: %q, slow: 1ns, gap: 1h}", dir))
	for range 3 {
		testenv.Get(t, s.URL+"/openapi.json").Expect(t, 200)
	}
	s.Log.Await(t, "flight recording saved")
	testenv.Get(t, s.AdminURL+"/debug/flight").Expect(t, 200, `"cause":"slow","note":"GET /openapi.json"`)
	testenv.Get(t, s.AdminURL+"/metrics").Expect(t, 200,
		`evenkeel_flight_saves_total{outcome="saved"} 1`, `evenkeel_flight_saves_total{outcome="skipped"} 2`,
		`evenkeel_http_request_duration_seconds_count{method="GET",route="/openapi.json"} 3`)
	testenv.Get(t, s.AdminURL+"/debug/pprof/trace?seconds=0.05").Expect(t, 200, "go 1.")

	trace := filepath.Join(t.TempDir(), "trace.out")
	testenv.WriteFile(t, trace, testenv.Get(t, s.AdminURL+"/debug/flight/latest/trace.out").Expect(t, 200).Body)
	out, err := exec.CommandContext(t.Context(), "go", "tool", "trace", "-d=parsed", trace).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "slow: GET /openapi.json") {
		t.Errorf("go tool trace: %v\n%.2000s", err, out)
	}
}
