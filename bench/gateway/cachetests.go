package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// startOrigin runs the suite's server, which by itself would listen on every interface.
const startOrigin = `
import net from 'node:net'
const listen = net.Server.prototype.listen
net.Server.prototype.listen = function () { return listen.call(this, 0, '127.0.0.1') }
await import('./server/server.mjs')
`

// listRequired prints the ids of the cases that a shared cache must pass.
const listRequired = `
import suites from './tests/index.mjs'
const required = suites.flatMap(s => s.tests).filter(t => (t.kind ?? 'required') === 'required' && !t.browser_only)
console.log(JSON.stringify(required.map(t => t.id)))
`

// cacheTests counts our results and those that the suite publishes by one rule.
func (b *bench) cacheTests() error {
	var required []string
	if err := decodeOutput(node("--input-type=module", "--eval", listRequired), &required); err != nil {
		return fmt.Errorf("run `npm install http-cache-tests`, and name its folder with -cache-tests: %w", err)
	}
	origin := node("--input-type=module", "--eval", startOrigin)
	origin.Env = append(origin.Env, "npm_config_protocol=http", "npm_config_port=0", "npm_config_pidfile="+filepath.Join(b.Dir, "origin.pid"))
	stdout, err := origin.StdoutPipe()
	if err != nil {
		return err
	}
	if err := origin.Start(); err != nil {
		return err
	}
	defer func() { _, _ = origin.Process.Kill(), origin.Wait() }()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the suite's server did not start: %w", err)
	}
	ours, err := b.serve("0,1", fmt.Sprintf("to: [%q], cache: 1s", strings.TrimSpace(strings.TrimPrefix(line, "Listening on"))), "")
	if err != nil {
		return err
	}
	defer ours.Stop()

	client := node("cli.mjs")
	client.Env = append(client.Env, "npm_config_base="+ours.Gateway, "npm_package_config_id=")
	var results, varnish map[string]any
	if err := decodeOutput(client, &results); err != nil {
		return err
	}
	published, err := os.ReadFile(filepath.Join(*cacheTests, "results", "varnish.json"))
	if err == nil {
		err = json.Unmarshal(published, &varnish)
	}
	failed, toBeat := failures(required, results), len(required)-len(failures(required, varnish))
	b.AtLeast("Required cases of http-cache-tests passed", measure.Series{float64(len(required) - len(failed))}, "", float64(toBeat+1),
		fmt.Sprintf("of %d, where Varnish passes %d; failed: %s", len(required), toBeat, strings.Join(failed, ", ")))
	return err
}

func failures(ids []string, results map[string]any) (failed []string) {
	for _, id := range ids {
		if passed, _ := results[id].(bool); !passed {
			failed = append(failed, id)
		}
	}
	return failed
}

func node(args ...string) *exec.Cmd {
	cmd := exec.Command("node", append([]string{"--no-warnings"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = *cacheTests, os.Environ(), os.Stderr
	return cmd
}

func decodeOutput(cmd *exec.Cmd, v any) error {
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(out, v)
}
