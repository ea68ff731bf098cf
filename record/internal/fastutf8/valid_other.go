//go:build !amd64 || purego

package fastutf8

import "unicode/utf8"

// Valid is [utf8.Valid].
func Valid(b []byte) bool { return utf8.Valid(b) }
