package sink

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// A Cursor is how far a sink has got. Its file is one line, which ends with the
// CRC-32 of what is before it:
//
//	evenkeel-cursor 1 SPOOL_ID SENT DEAD_LETTERS_ID REPLAYED SUM
type Cursor struct {
	Sent     Place // in the spool
	Replayed Place // in the sink's dead letters
}

// A Place is the last record of a journal that is done with.
type Place struct {
	Journal string
	Seq     uint64
}

const (
	cursorFormat  = "evenkeel-cursor %d %s %d %s %d "
	cursorVersion = 1
)

// ErrBadCursor means that a cursor's file is damaged.
var ErrBadCursor = errors.New("the cursor is damaged, so the sink starts from the oldest event kept")

func (c Cursor) String() string {
	line := fmt.Sprintf(cursorFormat, cursorVersion, c.Sent.Journal, c.Sent.Seq, c.Replayed.Journal, c.Replayed.Seq)
	return fmt.Sprintf("%s%08x\n", line, crc32.ChecksumIEEE([]byte(line)))
}

func parseCursor(line string) (c Cursor, _ error) {
	var version int
	_, err := fmt.Fscanf(strings.NewReader(line), cursorFormat, &version, &c.Sent.Journal, &c.Sent.Seq, &c.Replayed.Journal, &c.Replayed.Seq)
	if err == nil && c.String() == line {
		return c, nil
	}
	if version > cursorVersion && !isVersionDamaged(c, line) {
		return Cursor{}, fmt.Errorf("%w: upgrade", journal.ErrNewerVersion)
	}
	return Cursor{}, ErrBadCursor
}

// isVersionDamaged reports whether the line is a good cursor of ours but for its version.
func isVersionDamaged(c Cursor, line string) bool {
	const afterVersion = len("evenkeel-cursor 1")
	return strings.HasSuffix(line, c.String()[afterVersion:])
}

// LoadCursor returns the zero Cursor if there is no file.
func LoadCursor(fsys durable.FS, path string) (Cursor, error) {
	f, err := fsys.OpenFile(path, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return Cursor{}, nil
	} else if err != nil {
		return Cursor{}, err
	}
	defer f.Close()
	line, err := io.ReadAll(io.NewSectionReader(f, 0, 4096))
	if err != nil {
		return Cursor{}, err
	}
	c, err := parseCursor(string(line))
	if err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c Cursor) save(fsys durable.FS, path string) error {
	return durable.WriteFile(fsys, path, 0o600, func(w io.Writer) error {
		_, err := io.WriteString(w, c.String())
		return err
	})
}

// within returns the place in a journal. One that was wiped, or put back from a copy,
// is started afresh: sending twice is the safe mistake.
func (p Place) within(j *journal.Journal) Place {
	if id := j.ID().String(); p.Journal != id || p.Seq > j.Stats().Synced {
		return Place{Journal: id}
	}
	return p
}

// In returns the place's record if it is of the journal in dir, and otherwise 0.
func (p Place) In(fsys durable.FS, dir string) uint64 {
	if journal.FindID(fsys, dir).String() != p.Journal {
		return 0
	}
	return p.Seq
}
