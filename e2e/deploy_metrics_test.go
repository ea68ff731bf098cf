//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A watcher is an alert, or a line of the dashboard.
type watcher struct{ name, expr, text string }

func alertRules(t *testing.T) (all []watcher) {
	file := decodeYAML[struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Summary string }
			}
		}
	}](t, "../deploy/prometheus/alerts.yaml")
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			all = append(all, watcher{rule.Alert, rule.Expr, rule.Annotations.Summary})
		}
	}
	return all
}

func dashboardLines(t *testing.T) (all []watcher) {
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	if err := json.Unmarshal([]byte(readFile(t, "../deploy/grafana/evenkeel.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			all = append(all, watcher{panel.Title, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"), target.LegendFormat})
		}
	}
	return all
}

func TestAlertsAreTestedAndExplained(t *testing.T) {
	var names []string
	cases := readFile(t, "../deploy/prometheus/alerts_test.yaml")
	for _, alert := range alertRules(t) {
		names = append(names, alert.name)
		if n := len(regexp.MustCompile(`alertname: `+alert.name+`\b`).FindAllString(cases, -1)); n < 2 {
			t.Errorf("%s has %d cases in alerts_test.yaml; give it one that fires, and one that does not", alert.name, n)
		}
	}
	var explained []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(Evenkeel\\w+)`").FindAllStringSubmatch(readFile(t, "../docs/alerts.md"), -1) {
		explained = append(explained, row[1])
	}
	if len(names) == 0 || !slices.Equal(names, explained) {
		t.Errorf("the alerts are\n%s\nand the manual explains\n%s", names, explained)
	}
}

func TestPrometheusReadsTheDashboardsQueries(t *testing.T) {
	_, err := exec.LookPath("promtool")
	testenv.Need(t, "promtool", err, "apt install prometheus")
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, line := range dashboardLines(t) {
		rules += fmt.Sprintf("  - {record: line%d, expr: %q}\n", i, line.expr)
	}
	runIn(t, testenv.Folder(t, map[string]string{"rules.yaml": rules}), nil, "promtool", "check", "rules", "rules.yaml")
}

// scrapeEverything returns the samples of two servers, which between them have every part on.
func scrapeEverything(t *testing.T) string {
	shared := strings.Replace(phonesConfig(t), "phones:\n", "phones:\n  store: postgres\n", 1) + fmt.Sprintf(
		"postgres: {url: %q}\ndelivery: {store: postgres}\n", testenv.Database(t))
	pooled := testenv.Serve(t, shared)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"changes":[],"cursor":"1","more":false}`)
	}))
	t.Cleanup(backend.Close)
	fronting := testenv.Serve(t, phonesConfig(t)+fmt.Sprintf(`  sources: {tracking: {url: "%[1]s/numbers", changes_url: "%[1]s/changes"}}
collector: {sinks: [{files: {dir: %[2]q}}]}
gateway: {listen: "127.0.0.1:0", routes: [{path: /, to: [%[1]q], cache: 1s}]}
`, backend.URL, t.TempDir())+testenv.AnyService(t))
	testenv.Get(t, fronting.GatewayURL).Expect(t, 200)
	testenv.Get(t, fronting.URL+"/v1/delivery/quotes?from_lat=59.437&from_lon=24.745&bbox=26.6,58.3,26.8,58.4&weight_kg=1.5").Expect(t, 200)
	return testenv.Get(t, pooled.AdminURL+"/metrics").Body + testenv.Get(t, fronting.AdminURL+"/metrics").Body
}

var (
	selector  = regexp.MustCompile(`\b((?:evenkeel|process|go)_\w+)(?:\{([^}]*)\})?`)
	matcher   = regexp.MustCompile(`(\w+)(=~?|![=~])("[^"]*")`)
	labelList = regexp.MustCompile(`(?:by|without) \(([^)]*)\)|\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
)

// missingFrom lists the metrics, labels and values that a watcher names and a scrape lacks.
func (w watcher) missingFrom(scrape string) (missing []string) {
	samples := `,job="",instance="",` // Prometheus adds these
	hasLabel := func(name string) bool { return regexp.MustCompile(`[{,]` + name + `="`).MatchString(samples) }
	for _, selected := range selector.FindAllStringSubmatch(w.expr, -1) {
		own := strings.Join(regexp.MustCompile(`(?m)^`+selected[1]+`[{ ].*`).FindAllString(scrape, -1), "\n")
		if samples += own; own == "" {
			missing = append(missing, selected[1])
		}
		for _, m := range matcher.FindAllStringSubmatch(selected[2], -1) {
			if !hasLabel(m[1]) || m[2] == "=" && m[1] != "job" && !strings.Contains(own, m[0]) {
				missing = append(missing, m[0])
			}
		}
	}
	for _, list := range labelList.FindAllStringSubmatch(w.expr+w.text, -1) {
		missing = append(missing, slices.DeleteFunc(strings.Split(list[1]+list[2], ", "), hasLabel)...)
	}
	return missing
}

func TestWatchedMetricsExist(t *testing.T) {
	scrape := scrapeEverything(t)
	for _, w := range slices.Concat(alertRules(t), dashboardLines(t)) {
		if missing := w.missingFrom(scrape); missing != nil {
			t.Errorf("%s names %q, which no server has", w.name, missing)
		}
	}
	wrong := watcher{expr: `sum by (job, path) (evenkeel_gc_reason{reason="tired", why=~".*"}) / evenkeel_gc`, text: "{{ $labels.cause }}"}
	if got := strings.Join(wrong.missingFrom(scrape), " "); got != `reason="tired" why=~".*" evenkeel_gc path cause` {
		t.Errorf("of five mistakes, found %s", got)
	}
}
