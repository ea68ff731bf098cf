package cli

import (
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func offered(words ...string) string {
	var out strings.Builder
	Main(append([]string{completeWord}, words...), nil, &out, io.Discard)
	return strings.Join(strings.Fields(regexp.MustCompile(`\t.*`).ReplaceAllString(out.String(), "")), " ")
}

func TestCompletionOffers(t *testing.T) {
	for line, want := range map[string]string{
		"deli":                              "words delivery",
		"--json delivery ch":                "words check",
		"delivery check ":                   "files",
		"delivery check book ":              "words",
		"delivery diff old ":                "files",
		"delivery check -- -":               "files",
		"delivery rollback ":                "words",
		"serve --":                          "words --help --json --config",
		"serve -c ":                         "files",
		"serve --config=":                   "files",
		"serve --config serve ":             "words",
		"completion ":                       "words bash zsh fish",
		"load me":                           "words merge",
		"load merge a b ":                   "files",
		"load --no-k":                       "words --no-keep-alive",
		"load http://shop.example --dur":    "words --duration",
		"load http://shop.example me":       "words",
		"load --duration ":                  "words",
		"delivery generate --scale s":       "words small",
		"delivery generate --scale=l":       "words --scale=large",
		"delivery generate --scale=large b": "files",
		"nonsense ":                         "words",
	} {
		if got := offered(strings.Split(line, " ")...); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func FuzzCompletion(f *testing.F) {
	f.Add("load -- --rate= - = run")
	f.Add("")
	f.Fuzz(func(t *testing.T, line string) {
		if kind, _, _ := strings.Cut(offered(strings.Fields(line)...), " "); kind != "files" && kind != "words" {
			t.Errorf("%q is answered with %q", line, kind)
		}
	})
}

// typist presses Tab after each line in a real shell, on zsh's pseudo-terminal, and prints
// the arguments that each line then has. Its own arguments are the shell, its set-up, and the lines.
const typist = `
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; printf 'SET%s\n' UP"
zpty -r shell seen '*SETUP*'
for line in "${@:3}"; do
	zpty -w shell "evenkeel $line"$'\t\C-a'"printf '%s ' >>typed "$'\C-e'"; echo >>typed; printf 'DO%s\n' NE"
	zpty -r shell seen '*DONE*'
done
cat typed`

func TestCompletionInRealShells(t *testing.T) {
	lines := [][2]string{
		{"deli", "delivery"},
		{"delivery check tar", "delivery check tariffs.xlsx"},
		{"serve --config=tar", "serve --config=tariffs.xlsx"},
		{"serve -c a", "serve -c a b.yaml"},
		{"delivery generate --scale=l", "delivery generate --scale=large"},
		{"load http://shop.example:80/ --dur", "load http://shop.example:80/ --duration"},
		{"load --duration tar", "load --duration tar"},
	}
	for shell, start := range map[string][]string{
		"bash": {"bash --norc", "source <(evenkeel completion bash)"},
		"zsh":  {"zsh -f", "bindkey -e; autoload compinit; compinit -u -D; source <(evenkeel completion zsh)"},
		"fish": {"fish --no-config", "evenkeel completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			for _, program := range []string{"zsh", shell} {
				_, err := exec.LookPath(program)
				testenv.Need(t, program, err, "apt install "+program)
			}
			args, want := slices.Concat([]string{"-fc", typist, "typist"}, start), ""
			for _, line := range lines {
				args, want = append(args, line[0]), want+"evenkeel "+line[1]+" \n"
			}
			cmd := exec.CommandContext(t.Context(), "zsh", args...)
			cmd.Dir = testenv.Folder(t, map[string]string{"tariffs.xlsx": "", "a b.yaml": ""})
			cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir(), "TERM=dumb")
			if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
				t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}
