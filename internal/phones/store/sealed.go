package store

import (
	"encoding/binary"
	"encoding/json"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A key names a record. Text ends with a zero byte, and numbers take eight bytes,
// big-endian, so that keys sort as their parts do. In both back ends, a value is
// sealed to its key, and so opens under no other.
type key []byte

func (k key) text(s string) key { return append(append(k, s...), 0) }

func (k key) word(n uint64) key { return binary.BigEndian.AppendUint64(k, n) }

func textKey(s string) key { return key(nil).text(s) }
func wordKey(n uint64) key { return key(nil).word(n) }

func lineKey(user, label string) key { return textKey(user).text(label) }

func callKey(user string, day uint64, id string) key { return append(textKey(user).word(day), id...) }

func sealLine(keys *keyring.Ring, l Line) []byte {
	return keys.Seal(wordKey(uint64(l.Phone)), lineKey(l.User, l.Label))
}

func openLine(keys *keyring.Ring, sealed []byte, k key) (number.Number, error) {
	plain, err := keys.Open(sealed, k)
	if err != nil {
		return 0, err
	}
	return number.Number(binary.BigEndian.Uint64(plain)), nil
}

func sealCall(keys *keyring.Ring, user string, c Call) []byte {
	return keys.Seal(marshal(c), callKey(user, dayOf(c.At), c.ID))
}

func openCall(keys *keyring.Ring, sealed []byte, k key) (c Call, _ error) {
	plain, err := keys.Open(sealed, k)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(plain, &c)
	return c, err
}

func marshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // the types are ours, and plain
	}
	return text
}
