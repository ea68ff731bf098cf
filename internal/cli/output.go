package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// An output is where a command prints: results to stdout, all else to stderr.
type output struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
}

// result prints v as a line of JSON under --json, and otherwise calls text,
// which need not check its writes.
func (o *output) result(v any, text func(w io.Writer)) error {
	if o.json {
		return writeJSON(o.stdout, v)
	}
	w := bufio.NewWriter(o.stdout)
	text(w)
	return w.Flush()
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// terminal returns standard error if progress can be drawn on it, and otherwise nil.
func (o *output) terminal() *os.File {
	if f, ok := o.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return f
	}
	return nil
}

// count returns "1 fault" or "2 faults".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
