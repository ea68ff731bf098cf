package cli

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/record"
)

const (
	sizePrefix    = 4
	maxRecordSize = 256 << 20
)

type recordDecodeCommand struct{ schemaFlags }

func (*recordDecodeCommand) Help() string {
	return `It reads records from standard input, each after its length as flatc --size-prefixed writes it,
and prints each as a line of JSON. Fields that the schema lacks are not shown. It stops at the
first fault, and names its record and field.

Examples:

  evenkeel record decode --schema listing.fbs < listings.bin
  evenkeel record decode --schema listing.fbs < listings.bin | jq .price`
}

func (c *recordDecodeCommand) Run(out *output) error { return c.convert(out, decodeRecords) }

func decodeRecords(table *record.Table, in io.Reader, out io.Writer) error {
	stream := recordStream{body: io.LimitedReader{R: in}}
	var line []byte
	for number, offset := 1, 0; ; number++ {
		buf, err := stream.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var rec record.Record
		if err == nil {
			rec, err = table.Open(buf)
		}
		if err != nil && number == 1 {
			err = fmt.Errorf("%w; is the input size-prefixed, and of this schema?", err)
		}
		if err != nil {
			return fmt.Errorf("record %d, at byte %d: %w", number, offset, err)
		}
		line = append(rec.AppendJSON(line[:0]), '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
		offset += sizePrefix + len(buf)
	}
}

// A recordStream takes memory as bytes arrive, and not on the word of a length.
type recordStream struct {
	prefix [sizePrefix]byte
	body   io.LimitedReader
	buf    bytes.Buffer
}

// next returns a record that holds until the next call, or io.EOF.
func (s *recordStream) next() ([]byte, error) {
	if _, err := io.ReadFull(s.body.R, s.prefix[:]); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the input ends inside its length")
	} else if err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(s.prefix[:]))
	if size > maxRecordSize {
		return nil, fmt.Errorf("its length is %d bytes, and may be at most %d MiB", size, maxRecordSize>>20)
	}
	s.buf.Reset()
	s.body.N = size
	read, err := s.buf.ReadFrom(&s.body)
	if err == nil && read < size {
		err = fmt.Errorf("the input ends after %d of its %d bytes", read, size)
	}
	return s.buf.Bytes(), err
}
