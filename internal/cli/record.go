package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/report"
	"github.com/evenkeel-go/evenkeel/record"
)

type recordCommands struct {
	Encode recordEncodeCommand `cmd:"" help:"Turn JSON lines into size-prefixed records."`
	Decode recordDecodeCommand `cmd:"" help:"Turn size-prefixed records into JSON lines."`
	Check  recordCheckCommand  `cmd:"" help:"Say whether stored records still read under a new schema."`
}

// schemaFlags are the flags of every command that converts records.
type schemaFlags struct {
	Schema string `required:"" placeholder:"FILE" help:"A FlatBuffers schema."`
	Table  string `placeholder:"NAME" help:"The records' table, if it is not the schema's root_type."`
}

// convert runs f from standard input to standard output. What f wrote before a
// fault is kept.
func (s schemaFlags) convert(out *output, f func(*record.Table, io.Reader, io.Writer) error) error {
	schema, err := parseSchema(s.Schema)
	if err != nil {
		return err
	}
	table := schema.Root()
	if s.Table != "" {
		if table, err = schema.Table(s.Table); err != nil {
			return usageError{err.Error()}
		}
	}
	if table == nil {
		return usageError{fmt.Sprintf("%s has no root_type: name a table with --table", s.Schema)}
	}
	w := bufio.NewWriterSize(out.stdout, streamBuffer)
	err = f(table, bufio.NewReaderSize(flushingReader{out.stdin, w}, streamBuffer), w)
	if flushErr := w.Flush(); flushErr != nil {
		return flushErr
	}
	return err
}

const streamBuffer = 64 << 10

// A flushingReader passes the output on before it waits for more input, so that a
// command can follow a live stream.
type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

func parseSchema(path string) (*record.Schema, error) {
	schema, err := record.ParseSchema(config.AnyFile{}, filepath.ToSlash(path))
	if err != nil {
		return nil, errors.New(report.Printable(err.Error()))
	}
	return schema, nil
}
