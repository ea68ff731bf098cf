package cli

import (
	"fmt"
	"io"
	"os"
)

// readFile opens a file for read, and names it in read's error.
func readFile[T any](name string, read func(io.Reader) (T, error)) (found T, err error) {
	file, err := os.Open(name)
	if err != nil {
		return found, err
	}
	defer file.Close()
	if found, err = read(file); err != nil {
		return found, fmt.Errorf("%s: %w", name, err)
	}
	return found, nil
}

// readInput is readFile, with - for standard input.
func readInput[T any](name string, stdin io.Reader, read func(io.Reader) (T, error)) (found T, err error) {
	if name != "-" {
		return readFile(name, read)
	}
	if found, err = read(stdin); err != nil {
		return found, fmt.Errorf("standard input: %w", err)
	}
	return found, nil
}
