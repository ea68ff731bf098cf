package keyring

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A stream is a header and then chunks, each under AES-256-GCM with a key drawn
// from the header and the stream's purpose. A chunk's nonce is its place, and only
// the last is short, so none can be dropped, repeated or moved unnoticed.
//
//	header | "EKSEALED" | version: 1 | key ID: 4 | salt: 16 |
//	chunk  | 64 KiB, or less | tag: 16 |
const (
	streamMagic   = "EKSEALED"
	streamVersion = 1
	saltBytes     = 16
	headerBytes   = len(streamMagic) + 1 + len(ID{}) + saltBytes
	chunkBytes    = 64 << 10
)

type stream struct {
	aead   cipher.AEAD
	chunks uint64
	buffer []byte
}

func newStream(k *key, header []byte, purpose string) stream {
	aead, err := cipher.NewGCM(newBlock(k.secret, header, "stream "+purpose))
	if err != nil {
		panic(err) // the block is AES
	}
	return stream{aead: aead, buffer: make([]byte, 0, chunkBytes+aead.Overhead())}
}

func (s *stream) nextNonce() []byte {
	s.chunks++
	return binary.BigEndian.AppendUint64(make([]byte, 4, 12), s.chunks)
}

// Encrypt sends to w what write writes. If write fails, the stream is left with
// no end, and so cannot pass for whole.
func (r *Ring) Encrypt(w io.Writer, purpose string, write func(io.Writer) error) error {
	k, salt := &r.keys[0], make([]byte, saltBytes)
	_, _ = rand.Read(salt) // it never fails
	header := append(append(append([]byte(streamMagic), streamVersion), k.id[:]...), salt...)
	if _, err := w.Write(header); err != nil {
		return err
	}
	e := &encrypter{newStream(k, header, purpose), w}
	if err := write(e); err != nil {
		return err
	}
	return e.flush()
}

type encrypter struct {
	stream
	w io.Writer
}

func (e *encrypter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		part := p[n:min(len(p), n+chunkBytes-len(e.buffer))]
		e.buffer, n = append(e.buffer, part...), n+len(part)
		if len(e.buffer) == chunkBytes {
			err = e.flush()
		}
	}
	return n, err
}

func (e *encrypter) flush() error {
	_, err := e.w.Write(e.aead.Seal(e.buffer[:0], e.nextNonce(), e.buffer, nil))
	e.buffer = e.buffer[:0]
	return err
}

// Decrypt reads what Encrypt wrote for the same purpose. The reader gives only
// bytes that are sound, and io.EOF only at the true end.
func (r *Ring) Decrypt(from io.Reader, purpose string) (io.Reader, error) {
	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(from, header); err != nil && !isEnd(err) {
		return nil, err
	} else if err != nil || string(header[:len(streamMagic)]) != streamMagic {
		return nil, fmt.Errorf("it is not a %s", purpose)
	}
	if version := header[len(streamMagic)]; version != streamVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads %d; use the release that wrote it", version, streamVersion)
	}
	k, err := r.find(ID(header[len(streamMagic)+1:]))
	if err != nil {
		return nil, err
	}
	return &decrypter{stream: newStream(k, header, purpose), r: from}, nil
}

type decrypter struct {
	stream
	r      io.Reader
	unread []byte
	err    error
}

func (d *decrypter) Read(p []byte) (int, error) {
	for len(d.unread) == 0 {
		if d.err != nil {
			return 0, d.err
		}
		d.unread, d.err = d.nextChunk()
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *decrypter) nextChunk() ([]byte, error) {
	n, err := io.ReadFull(d.r, d.buffer[:cap(d.buffer)])
	if err != nil && !isEnd(err) {
		return nil, err
	}
	plain, err := d.aead.Open(d.buffer[:0], d.nextNonce(), d.buffer[:n], nil)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w, or cut short", errDamaged)
	case len(plain) < chunkBytes:
		return plain, io.EOF
	}
	return plain, nil
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
