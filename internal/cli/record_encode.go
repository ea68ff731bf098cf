package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evenkeel-go/evenkeel/record"
)

const maxJSONLine = 64 << 20

type recordEncodeCommand struct {
	schemaFlags
	DropUnknown bool `help:"Skip keys that the schema lacks, in place of failing."`
}

func (*recordEncodeCommand) Help() string {
	return `It reads one JSON object a line from standard input, and writes each to standard output as
flatc --size-prefixed would. It stops at the first fault, and names its line and field.

Examples:

  evenkeel record encode --schema listing.fbs < listings.jsonl > listings.bin
  jq -c '.[]' sellers.json | evenkeel record encode --schema listing.fbs --table Seller > sellers.bin`
}

func (c *recordEncodeCommand) Run(out *output) error {
	if file, ok := out.stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return usageError{"records are binary: send standard output to a file or a pipe"}
	}
	return c.convert(out, c.encode)
}

func (c *recordEncodeCommand) encode(table *record.Table, in io.Reader, out io.Writer) (err error) {
	options := record.SizePrefixed
	if c.DropUnknown {
		options |= record.DropUnknown
	}
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxJSONLine)
	var buf []byte
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		if buf, err = table.AppendFromJSON(buf[:0], line, options); err != nil {
			return fmt.Errorf("line %d: %w%s", number, err, mendFor(line, err))
		}
		if _, err := out.Write(buf); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: a line may be at most %d MiB", number, maxJSONLine>>20)
	}
	return lines.Err()
}

func mendFor(line []byte, err error) string {
	switch {
	case errors.Is(err, record.ErrUnknown):
		return "; --drop-unknown skips it"
	case line[0] == '[':
		return "; jq -c '.[]' turns an array into lines"
	case line[0] == '{' && line[len(line)-1] != '}', bytes.ContainsRune(line, '\r'):
		return "; each object must fill one line, as jq -c prints it"
	}
	return ""
}
