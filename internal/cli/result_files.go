package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// checkResultFiles finds out before the work, and not after it, that its results cannot be kept.
func checkResultFiles(save, report string, inputs ...string) error {
	if save != "" && save == report {
		return usageError{"--save and --report name the same file"}
	}
	for flag, name := range map[string]string{"save": save, "report": report} {
		if name != "" {
			if err := checkWritable(name, inputs); err != nil {
				return inFlag(flag, err)
			}
		}
	}
	return nil
}

func checkWritable(name string, inputs []string) error {
	existing, statErr := os.Stat(name)
	for _, input := range inputs {
		if read, err := os.Stat(input); err == nil && statErr == nil && os.SameFile(existing, read) {
			return fmt.Errorf("%s is also read by this command; name another file", name)
		}
	}
	if statErr == nil && existing.Mode()&fs.ModeNamedPipe != 0 {
		return nil // its reader would take a trial for the end
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err = file.Close(); errors.Is(statErr, fs.ErrNotExist) {
		return os.Remove(name)
	}
	return err
}

func writeResult(name string, write func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return os.WriteFile(name, text.Bytes(), 0o666)
}
