// Package keyring holds the keys of the phones service, and encrypts with them:
// single values for the store, and streams for backups and snapshots.
//
// A key file has a key a line, newest first. The newest encrypts, and any decrypts.
//
//	# a comment
//	evenkeel-key-1:BASE64-OF-32-BYTES
package keyring

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// An ID names a key, and gives nothing of it away.
type ID [4]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

type key struct {
	id     ID
	secret []byte
	values cipher.AEAD
	prints cipher.Block
}

const secretBytes = 32

func newKey(secret []byte) key {
	values, err := cipher.NewGCMWithRandomNonce(newBlock(secret, nil, "values"))
	if err != nil {
		panic(err) // the block is AES
	}
	return key{ID(derive(secret, nil, "id")), secret, values, newBlock(secret, nil, "fingerprints")}
}

func derive(secret, salt []byte, purpose string) []byte {
	derived, err := hkdf.Key(sha256.New, secret, salt, "evenkeel phones "+purpose, secretBytes)
	if err != nil {
		panic(err) // the lengths are fixed
	}
	return derived
}

func newBlock(secret, salt []byte, purpose string) cipher.Block {
	block, err := aes.NewCipher(derive(secret, salt, purpose))
	if err != nil {
		panic(err) // the length is fixed
	}
	return block
}

// A Ring is the keys of one file. It does not change.
type Ring struct {
	path string
	keys []key
}

// errDamaged is the error for data that is not as it was written.
var errDamaged = errors.New("it is damaged")

// Newest returns the key that encrypts.
func (r *Ring) Newest() ID { return r.keys[0].id }

// IDs returns those of all its keys.
func (r *Ring) IDs() (ids []ID) {
	for _, k := range r.keys {
		ids = append(ids, k.id)
	}
	return ids
}

// Only returns a ring of just those keys, of which the first encrypts.
func (r *Ring) Only(ids []ID) (*Ring, error) {
	only := &Ring{path: r.path}
	for _, id := range ids {
		k, err := r.find(id)
		if err != nil {
			return nil, err
		}
		only.keys = append(only.keys, *k)
	}
	return only, nil
}

// Fingerprints returns one for each key, in order. A number can be looked up by its
// fingerprint, but not worked out from it without the key.
func (r *Ring) Fingerprints(n uint64) []int64 {
	prints := make([]int64, len(r.keys))
	for i, k := range r.keys {
		block := binary.BigEndian.AppendUint64(make([]byte, aes.BlockSize-8, aes.BlockSize), n)
		k.prints.Encrypt(block, block)
		prints[i] = int64(binary.BigEndian.Uint64(block))
	}
	return prints
}

// Require returns the error for data under a key that the ring lacks.
func (r *Ring) Require(id ID) error {
	_, err := r.find(id)
	return err
}

func (r *Ring) find(id ID) (*key, error) {
	if i := slices.IndexFunc(r.keys, func(k key) bool { return k.id == id }); i >= 0 {
		return &r.keys[i], nil
	}
	return nil, fmt.Errorf("it is encrypted with key %v, which is not in %s; that is the wrong key file, so put the right one back", id, r.path)
}

// Seal returns the key's ID, a nonce, and plain under AES-256-GCM. The result opens
// only for the same owner, so that it cannot be moved to another.
func (r *Ring) Seal(plain, owner []byte) []byte {
	k := &r.keys[0]
	sealed := make([]byte, 0, len(k.id)+len(plain)+k.values.Overhead())
	return k.values.Seal(append(sealed, k.id[:]...), nil, plain, owner)
}

// Open undoes Seal.
func (r *Ring) Open(sealed, owner []byte) ([]byte, error) {
	if len(sealed) < len(ID{}) {
		return nil, errDamaged
	}
	k, err := r.find(ID(sealed))
	if err != nil {
		return nil, err
	}
	plain, err := k.values.Open(nil, nil, sealed[len(k.id):], owner)
	if err != nil {
		return nil, errDamaged
	}
	return plain, nil
}
