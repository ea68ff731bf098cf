package httpload

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// defaultMaxBody is where a reply is taken to be endless.
const defaultMaxBody = 256 << 20

// Checks say which replies are good.
type Checks struct {
	Statuses  *Statuses // nil for 2xx and 3xx
	BodyHas   []byte
	BodyLacks []byte
	MaxBody   int64
}

func (c *Checks) readsBody() bool { return len(c.BodyHas)+len(c.BodyLacks) > 0 }

// Statuses is a set of status codes.
type Statuses [1000]bool

// UnmarshalText takes the likes of 200,404 or 2xx or 200-204.
func (s *Statuses) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(strings.ToLower(string(text)), ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			first, last = strings.ReplaceAll(part, "x", "0"), strings.ReplaceAll(part, "x", "9")
		}
		low, _ := strconv.Atoi(strings.TrimSpace(first))
		high, _ := strconv.Atoi(strings.TrimSpace(last))
		if low < 100 || high < low || high >= len(s) {
			return fmt.Errorf("%q is not a status such as 200, 2xx or 200-204", part)
		}
		for status := low; status <= high; status++ {
			s[status] = true
		}
	}
	return nil
}

// statusCauses are made beforehand, so that an overloaded target costs the generator no more than a healthy one.
var statusCauses = func() (causes [1000]load.Cause) {
	for status := range causes {
		causes[status] = load.Cause("status_" + strconv.Itoa(status))
	}
	return causes
}()

// An inspection checks one reply as its body goes by, without keeping it.
type inspection struct {
	*Checks
	bytes      int64
	has, lacks finder
}

func (in *inspection) reset(checks *Checks) {
	in.Checks, in.bytes = checks, 0
	in.has.reset()
	in.lacks.reset()
}

// take reports whether the body is still within its limit.
func (in *inspection) take(piece []byte) bool {
	in.bytes += int64(len(piece))
	in.has.search(piece, in.BodyHas)
	in.lacks.search(piece, in.BodyLacks)
	return in.bytes <= in.MaxBody
}

func (in *inspection) outcome(status int) load.Outcome {
	o := load.Outcome{Status: status, Bytes: in.bytes}
	switch {
	case in.Statuses == nil && (status < 200 || status >= 400), in.Statuses != nil && !in.Statuses[status]:
		o.Cause, o.Rejected = statusCauses[status], true
	case len(in.BodyHas) > 0 && !in.has.found, in.lacks.found:
		o.Cause, o.Rejected = wrongBody, true
	}
	return o
}

// A finder looks for a text that may straddle pieces.
type finder struct {
	found bool
	tail  []byte // the last bytes seen, fewer than the text has
}

func (f *finder) reset() { f.found, f.tail = false, f.tail[:0] }

func (f *finder) search(piece, text []byte) {
	if f.found || len(text) == 0 {
		return
	}
	keep := len(text) - 1
	f.tail = append(f.tail, piece[:min(keep, len(piece))]...)
	f.found = bytes.Contains(f.tail, text) || bytes.Contains(piece, text)
	if len(piece) < keep {
		piece = f.tail
	}
	f.tail = append(f.tail[:0], piece[max(len(piece)-keep, 0):]...)
}
