//go:build !amd64 || purego

package fastutf8

import "unicode/utf8"

// Copy copies src to dst, which has room and does not overlap it, and reports whether
// it is UTF-8.
func Copy(dst, src []byte) bool {
	copy(dst, src)
	return utf8.Valid(src)
}
