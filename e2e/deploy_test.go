//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func runIn(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func decodeYAML[T any](t *testing.T, file string) (v T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, file)), &v); err != nil {
		t.Fatal(file, err)
	}
	return v
}

// Each config gets only the variables that Compose's file gives it, which the manual's Secret has too.
func TestDeployedConfigs(t *testing.T) {
	compose := decodeYAML[struct {
		Shared struct{ Environment map[string]string } `yaml:"x-evenkeel"`
	}](t, "../deploy/compose/compose.yaml")
	var env []string
	for name, value := range compose.Shared.Environment {
		env = append(env, name+"="+os.Expand(value, func(string) string { return name + "-0123456789abcdef" }))
	}
	env = append(env, "DATABASE_URL="+testenv.Database(t))

	for _, kind := range []string{"compose", "kubernetes"} {
		config := strings.ReplaceAll(readFile(t, "../deploy/"+kind+"/evenkeel.yaml"), "/var/lib/evenkeel", t.TempDir())
		dir := testenv.Folder(t, map[string]string{"evenkeel.yaml": config})
		if err := os.Mkdir(filepath.Join(dir, "keys"), 0o700); err != nil {
			t.Fatal(err)
		}
		runIn(t, dir, nil, testenv.Binary(t), "phones", "keygen", "keys/phones.key")
		if out := runIn(t, dir, env, testenv.Binary(t), "config", "check", "--json"); !regexp.MustCompile(`"warnings": ?\[\]`).MatchString(out) {
			t.Errorf("%s: %s", kind, out)
		}
	}
}

func TestSupervisorsOutwaitAStop(t *testing.T) {
	const sinks, defaultTimeout = 4 * time.Second, 25 * time.Second
	drain := decodeYAML[struct {
		Drain struct{ Delay, Timeout time.Duration }
	}](t, "../deploy/kubernetes/evenkeel.yaml").Drain
	for file, stop := range map[string]time.Duration{
		"deploy/kubernetes/statefulset.yaml": drain.Delay + drain.Timeout + sinks,
		"deploy/compose/compose.yaml":        defaultTimeout + sinks,
		"release/deb/evenkeel.service":       defaultTimeout + sinks,
	} {
		found := regexp.MustCompile(`(?:GracePeriodSeconds: |stop_grace_period: |TimeoutStopSec=)(\d+)`).FindStringSubmatch(readFile(t, "../"+file))
		if found == nil {
			t.Errorf("%s sets no grace period", file)
		} else if grace, _ := time.ParseDuration(found[1] + "s"); grace <= stop {
			t.Errorf("%s allows %v for a stop that may take %v", file, grace, stop)
		}
	}
}

func TestPackageLaysOutAConfigThatWritesOnlyItsState(t *testing.T) {
	bin, etc, state := t.TempDir(), filepath.Join(t.TempDir(), "etc"), filepath.Join(t.TempDir(), "state")
	if err := os.Symlink(testenv.Binary(t), filepath.Join(bin, "evenkeel")); err != nil {
		t.Fatal(err)
	}
	file, key := filepath.Join(etc, "evenkeel.yaml"), filepath.Join(etc, "keys/phones.key")
	layOut := func() (config, secret string) {
		runIn(t, ".", []string{"PATH=" + bin + ":" + os.Getenv("PATH")}, "../release/deb/lay-out", etc, state, fmt.Sprint(os.Getuid(), ":", os.Getgid()))
		runIn(t, etc, nil, testenv.Binary(t), "config", "check")
		return readFile(t, file), readFile(t, key)
	}
	config, secret := layOut()
	if relative := regexp.MustCompile(`\./[\w./]+`).FindAllString(config, -1); !slices.Equal(relative, []string{"./keys/phones.key"}) {
		t.Errorf("the service cannot write beside its config, which names %q", relative)
	}
	if again, _ := layOut(); again != config {
		t.Error("an upgrade replaced the config")
	}
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	if _, again := layOut(); again != secret {
		t.Error("an install after a purge replaced the key")
	}
}
