package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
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
		encoder := json.NewEncoder(o.stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(v)
	}
	w := bufio.NewWriter(o.stdout)
	text(w)
	return w.Flush()
}

// count returns "1 fault" or "2 faults".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
