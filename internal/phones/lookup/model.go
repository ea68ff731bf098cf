// Package lookup decides which number a listing shows. It keeps what its sources
// say in a cache, and knows nothing of HTTP, SQL or files.
package lookup

import (
	"bytes"
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A Kind is a kind of number. Its values are stored.
type Kind uint8

// The kinds, in the order in which a listing prefers them.
const (
	Tracking Kind = iota + 1
	Anonymous
	Real
)

// An Outcome is the kind of number that a listing shows, or why it shows none.
// Its values are stored.
type Outcome uint8

// The reasons for showing no number.
const (
	NoPhone = Outcome(Real) + 1 + iota
	Unavailable
	OverQuota
)

var names = [...]string{"", "tracking", "anonymous", "real", "no_phone", "unavailable", "quota"}

func (k Kind) String() string    { return Outcome(k).String() }
func (o Outcome) String() string { return names[int(o)%len(names)] }

// IsShown reports whether there is a number.
func (o Outcome) IsShown() bool { return o < NoPhone }

// MaxID is the length of the longest ID or label, in bytes.
const MaxID = 64

// ErrBadID follows the name of a field.
var ErrBadID = fmt.Errorf("must be 1 to %d bytes of UTF-8, with no control character", MaxID)

// IsID reports whether text can be an ID or a label.
func IsID(text []byte) bool {
	for _, c := range text {
		if c < ' ' || c >= 0x7f {
			return len(text) <= MaxID && utf8.Valid(text) && !bytes.ContainsFunc(text, isControl)
		}
	}
	return 0 < len(text) && len(text) <= MaxID
}

func isControl(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }

// A Key asks for one number: an item's if it is anonymous, and else a seller's.
type Key struct{ ID, Label string }

// An Answer is what a source knows of a key.
type Answer struct {
	Number number.Number // 0 if the key has none
	Until  time.Time     // when the answer may no longer be used; zero if there is no such time
	Seller string        // that holds an anonymous number, if the source knows
	Faulty bool          // the source has something, which cannot be read
}

// A Source has the numbers of one kind.
type Source interface {
	// Fetch returns an answer for each key, in order. It ends in good time by itself.
	Fetch(ctx context.Context, keys []Key) ([]Answer, error)
}
