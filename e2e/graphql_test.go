//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestGraphQLAgainstTheReferenceAndItsClients(t *testing.T) {
	t.Parallel()
	testenv.NodeModules(t)
	dir, _ := filepath.Abs("testdata/graphql")
	backend := exec.Command("node", dir+"/backend.cjs")
	stdin, _ := backend.StdinPipe()
	stdout, _ := backend.StdoutPipe()
	if err := backend.Start(); err != nil {
		t.Fatal(err)
	}
	defer backend.Wait() //nolint:errcheck // the queries would have failed
	defer stdin.Close()
	url, _ := bufio.NewReader(stdout).ReadString('\n')

	s := testenv.Serve(t, fmt.Sprintf(`gateway:
  listen: 127.0.0.1:0
  routes:
    - {path: /graphql, graphql: %q, queries: {max_calls: 2000}}
    - {name: data, internal: true, to: [%q], shed: "off"}`, dir+"/schema.graphql", strings.TrimSpace(url)))
	t.Log(testenv.Node(t, dir+"/clients.cjs", s.GatewayURL+"/graphql"))
	t.Log(testenv.Node(t, dir+"/differential.cjs", s.GatewayURL+"/graphql", "1000"))
}
