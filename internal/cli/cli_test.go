package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"evenkeel": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	service := testenv.AnyService(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			captured, err := os.ReadFile("../doctor/testdata/quota-v1.zip")
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "quota.zip"), captured, 0o600),
				os.CopyFS(filepath.Join(env.WorkDir, "example"), os.DirFS("../starter/tariffs")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS COMMAND... runs a command that must exit with that status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := 0
				err := ts.Exec(args[1], args[2:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					status, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d, want %s", status, args[0])
				}
			},
			// addservice FILE appends the section that a config needs to be valid.
			"addservice": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+service), 0o600))
			},
		},
	})
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, command := range newParser(new(root), io.Discard, io.Discard, func(int) {}).Model.Leaves(true) {
		if command.Type == kong.CommandNode && !strings.Contains(command.Detail, command.FullPath()) {
			t.Errorf("the help of %q shows no example", command.FullPath())
		}
	}
}

func TestFlagValuesMayStartWithMinus(t *testing.T) {
	var flags struct{ From, Bbox string }
	_, err := newParser(&flags, io.Discard, io.Discard, func(int) {}).Parse([]string{"--from", "-33.9,18.4", "--bbox", "-74,40,-73,41"})
	if err != nil || flags.From != "-33.9,18.4" || flags.Bbox != "-74,40,-73,41" {
		t.Errorf("got %+v, %v", flags, err)
	}
}

func TestTimesAndRatesAreWrittenOneWay(t *testing.T) {
	parse := func(args string) (commands root, err error) {
		_, err = newParser(&commands, io.Discard, io.Discard, func(int) {}).Parse(strings.Fields(args))
		return commands, err
	}
	for _, command := range []string{"load URL", "pool check URL", "pool tune URL --query q", "escapes --bench .", "events drain"} {
		for timeout, says := range map[string]string{"30": "needs a unit", "-1s": "expected a duration"} {
			if _, err := parse(command + " --timeout " + timeout); err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("%s --timeout %s: got %v", command, timeout, err)
			}
		}
	}
	if got, err := parse("pool tune URL --query q --rate 5k"); err != nil || got.Pool.Tune.Rate != 5000 {
		t.Errorf("5k is read as %g, %v", got.Pool.Tune.Rate, err)
	}
}

func TestAnInterruptIsSaidPlainly(t *testing.T) {
	var said strings.Builder
	if status := exitStatus(context.Canceled, &said); status != exitFault || said.String() != "evenkeel: interrupted\n" {
		t.Errorf("exit status %d, and %q", status, &said)
	}
}
