package capture

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/google/pprof/profile"
)

// MaxProfileBytes bounds a profile, unzipped. Those of large services are a few MiB.
const MaxProfileBytes = 64 << 20

var errNotProfile = errors.New("it is not a Go profile, or is cut short")

// ParseProfile reads a profile in pprof's binary form.
func ParseProfile(r io.Reader) (*profile.Profile, error) {
	plain, err := Unzipped(r)
	if err != nil {
		return nil, errNotProfile
	}
	data, err := io.ReadAll(io.LimitReader(plain, MaxProfileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errNotProfile, err)
	case len(data) > MaxProfileBytes:
		return nil, fmt.Errorf("it is over the limit of %d MiB for a profile", MaxProfileBytes>>20)
	}
	p, err := profile.ParseUncompressed(data)
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return nil, errNotProfile
	}
	return p, nil
}

// Unzipped returns the content of r, whether or not it is gzipped.
func Unzipped(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	plain, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReader(plain), nil
}
