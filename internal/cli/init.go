package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/starter"
)

type initCommand struct {
	Dir string `arg:"" default:"." help:"The folder to write to, which is made if need be. By default, this one."`
}

func (*initCommand) Help() string {
	return `It writes a commented evenkeel.yaml with new tokens, a small tariff book to edit, and a key for
phone numbers. It replaces no file.

Examples:

  evenkeel init shop && cd shop && evenkeel serve`
}

func (c *initCommand) Run(out *output) error {
	if err := starter.Write(c.Dir); err != nil {
		return err
	}
	made := struct {
		Config  string `json:"config"`
		Tariffs string `json:"tariffs"`
		Key     string `json:"key_file"`
	}{filepath.Join(c.Dir, starter.ConfigFile), filepath.Join(c.Dir, starter.BookFolder), filepath.Join(c.Dir, starter.KeyFile)}
	return out.result(made, func(w io.Writer) {
		serve := "evenkeel serve"
		if made.Config != starter.ConfigFile {
			serve += " --config " + shellWord(made.Config)
		}
		fmt.Fprintf(w, initFormat, made.Config, made.Tariffs, made.Key, serve, starter.Example)
	})
}

const initFormat = `Wrote %s, with your tokens in it.
Wrote %s, a small book to edit.
Wrote %s. Keep a copy: stored phone numbers cannot be read without it.

Next:

  %s

Then open the console at http://127.0.0.1:3366, or price a parcel:

  curl 'http://127.0.0.1:8000%s'
`

var plainWord = regexp.MustCompile(`^[\w./:+-]+$`)

// shellWord quotes text for a command that is printed to be pasted.
func shellWord(text string) string {
	if plainWord.MatchString(filepath.ToSlash(text)) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
