package e2e

import (
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestServeTunesTheCollector(t *testing.T) {
	for name, tt := range map[string]struct {
		gogc, config, log string
		metrics           []string
	}{
		"by default": {
			metrics: []string{`evenkeel_gc_reason{reason="floor"} 1`, "evenkeel_gc_floor_bytes 6.7108864e+07"},
		},
		"unless the operator has": {
			gogc: "250", log: "GOGC or GOMEMLIMIT is set, so the collector is not tuned",
			metrics: []string{`evenkeel_gc_reason{reason="operator"} 1`, "go_gc_gogc_percent 250\n"},
		},
		"under a limit": {
			config:  "gc: {floor: 1GiB, memory_limit: 200MB}",
			metrics: []string{`evenkeel_gc_reason{reason="limit"} 1`, "evenkeel_gc_memory_limit_bytes 2e+08"},
		},
		"with no room": {
			config: "gc: {memory_limit: 2MiB}", log: "live data leaves no room in memory",
			metrics: []string{`evenkeel_gc_reason{reason="exhausted"} 1`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOGC", tt.gogc)
			t.Setenv("GOMEMLIMIT", "")
			s := testenv.Serve(t, testenv.AnyService(t)+tt.config)
			if tt.log != "" {
				s.Log.Await(t, tt.log)
			}
			testenv.Do(t, "POST", s.AdminURL+"/reload", "").Expect(t, 200)
			testenv.Get(t, s.URL+"/openapi.json").Expect(t, 200)
			testenv.Get(t, s.AdminURL+"/metrics").Expect(t, 200, tt.metrics...)
		})
	}
}
