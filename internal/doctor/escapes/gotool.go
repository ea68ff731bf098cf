package escapes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A goTool runs the go command in one folder.
type goTool struct {
	dir   string
	flags []string // for every verb that builds
}

func (g *goTool) build(ctx context.Context, verb string, args ...string) *exec.Cmd {
	return g.command(ctx, slices.Concat([]string{verb}, g.flags, args)...)
}

func (g *goTool) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = g.dir
	return cmd
}

// output runs a go command, whose complaints become the error.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the reasons come from the compiler, and there is no go command on the PATH: install Go")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(lastLines(string(exit.Stderr)))
	}
	return out, err
}

// decodeAll runs a go command that prints a stream of JSON objects.
func decodeAll[T any](cmd *exec.Cmd) (all []*T, err error) {
	out, err := output(cmd)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		all = append(all, new(T))
		err = decoder.Decode(all[len(all)-1])
	}
	return all, err
}

// lastLines cuts a program's output to what fits in an error.
func lastLines(text string) string {
	const most = 30
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if over := len(lines) - most; over > 0 {
		lines = append([]string{fmt.Sprintf("(%d lines before these)", over)}, lines[over:]...)
	}
	return strings.Join(lines, "\n")
}
