package httpload

import "unsafe"

// bytesOf lends a string to a writer, which by its contract neither changes nor keeps it.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
