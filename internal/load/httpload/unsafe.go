package httpload

import "unsafe"

// bytesOf lends a string to a writer, which by its contract neither changes nor keeps it.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// An identity tells one string from another by where it lies, without reading it.
type identity struct {
	start  *byte
	length int
}

func identityOf(text string) identity { return identity{unsafe.StringData(text), len(text)} }
