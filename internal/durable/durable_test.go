package durable_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

const absent = "(absent)"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(fsys durable.FS, path, text string) error {
	return durable.WriteFile(fsys, path, 0o600, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func read(t *testing.T, fsys durable.FS, path string) string {
	t.Helper()
	f, err := fsys.OpenFile(path, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	must(t, err)
	defer f.Close()
	size, err := f.Size()
	must(t, err)
	text, err := io.ReadAll(io.NewSectionReader(f, 0, size))
	must(t, err)
	return string(text)
}

func wantNames(t *testing.T, fsys durable.FS, dir string, want ...string) {
	t.Helper()
	if got, err := fsys.List(dir); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s holds %q (%v), want %q", dir, got, err, want)
	}
}

// onBoth holds the file system of the tests to the behaviour of the real one.
func onBoth(t *testing.T, test func(t *testing.T, fsys durable.FS, dir string)) {
	t.Run("os", func(t *testing.T) { test(t, durable.OS, t.TempDir()) })
	t.Run("crashfs", func(t *testing.T) { test(t, crashfs.New(), ".") })
}

func TestWriteAndRemove(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys durable.FS, root string) {
		dir := filepath.Join(root, "a", "b")
		path := filepath.Join(dir, "file")
		if err := write(fsys, path, "x"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("writing with no folder: %v", err)
		}
		must(t, durable.Remove(fsys, path))
		for _, text := range []string{"a long first", "second", ""} {
			must(t, durable.MkdirAll(fsys, dir))
			must(t, write(fsys, path, text))
			if got := read(t, fsys, path); got != text {
				t.Fatalf("read %q, want %q", got, text)
			}
		}
		if durable.MkdirAll(fsys, path) == nil {
			t.Error("a file passed for a folder")
		}
		if free, err := fsys.FreeBytes(dir); err != nil || free <= 0 {
			t.Errorf("%d bytes free: %v", free, err)
		}
		must(t, durable.Remove(fsys, path))
		must(t, durable.Remove(fsys, path))
		wantNames(t, fsys, dir)
	})
}

func TestOnlyTheOwnerMayLook(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	root := t.TempDir()
	must(t, durable.MkdirAll(durable.OS, root+"/a/b"))
	must(t, write(durable.OS, root+"/a/b/key", "secret"))
	for name, want := range map[string]fs.FileMode{"a": 0o700, "a/b": 0o700, "a/b/key": 0o600} {
		info, err := os.Stat(filepath.Join(root, name))
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
}

func TestPowerCutAtEveryCall(t *testing.T) {
	before, after := strings.Repeat("old ", 500), strings.Repeat("new ", 40_000)
	disk := crashfs.New()
	must(t, durable.MkdirAll(disk, "a/b"))
	state := absent
	for _, next := range []string{before, after, absent} {
		disk.OnCall(func(op, _ string) error {
			for seed := range uint64(20) {
				wreck := disk.AfterPowerCut(seed)
				if got := read(t, wreck, "a/b/file"); got != state && got != next {
					t.Fatalf("a cut before %s left %d bytes that are neither old nor new", op, len(got))
				}
				must(t, write(wreck, "a/b/file", "again"))
				wantNames(t, wreck, "a/b", "file")
			}
			return nil
		})
		if next == absent {
			must(t, durable.Remove(disk, "a/b/file"))
		} else {
			must(t, write(disk, "a/b/file", next))
		}
		if state = next; read(t, disk.AfterPowerCut(0), "a/b/file") != next {
			t.Fatalf("%.8q did not last", next)
		}
	}
}

func TestMkdirAllFinishesAKilledOne(t *testing.T) {
	disk := crashfs.New()
	disk.OnCall(func(string, string) error {
		next := disk.AfterKill()
		must(t, durable.MkdirAll(next, "a/b/c"))
		wantNames(t, next.AfterPowerCut(0), "a/b", "c")
		return nil
	})
	must(t, durable.MkdirAll(disk, "a/b/c"))
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	for _, failing := range []string{"open", "write", "sync", "rename"} {
		disk := crashfs.New()
		must(t, write(disk, "file", "old"))
		disk.OnCall(func(op, _ string) error { return map[string]error{failing: syscall.EIO}[op] })
		err := write(disk, "file", "new")
		if !errors.Is(err, syscall.EIO) || errors.Is(err, durable.ErrSync) != (failing == "sync") {
			t.Errorf("a failed %s gave %v", failing, err)
		}
		disk.OnCall(nil)
		wantNames(t, disk, ".", "file")
		if got := read(t, disk, "file"); got != "old" {
			t.Errorf("a failed %s left %q", failing, got)
		}
	}
}

func TestOnlyOwnTemporariesAreRemoved(t *testing.T) {
	disk := crashfs.New()
	others := []string{".a.partial", ".partial", "a.ABCDEFGHIJKL.partial"}
	for _, name := range append(others, ".a.ABCDEFGHIJKL.partial", ".a.b.ABCDEFGHIJKL.partial") {
		must(t, write(disk, name, ""))
	}
	must(t, write(disk, "a", ""))
	wantNames(t, disk, ".", ".a.b.ABCDEFGHIJKL.partial", others[0], others[1], "a", others[2])
	must(t, durable.RemoveTemporaries(disk, "."))
	wantNames(t, disk, ".", others[0], others[1], "a", others[2])
}

func TestLock(t *testing.T) {
	onBoth(t, func(t *testing.T, fsys durable.FS, dir string) {
		for range 2 {
			lock, err := durable.Lock(fsys, dir)
			must(t, err)
			if _, err := durable.Lock(fsys, dir); !errors.Is(err, durable.ErrLocked) {
				t.Fatalf("a second Lock: %v", err)
			}
			must(t, lock.Close())
		}
	})
}

func TestLockEndsWithItsProcess(t *testing.T) {
	if dir := os.Getenv("DURABLE_HOLD"); dir != "" {
		lock, err := durable.Lock(durable.OS, dir)
		must(t, err)
		defer lock.Close()
		fmt.Println("held")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	dir := t.TempDir()
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestLockEndsWithItsProcess$")
	holder.Env = append(os.Environ(), "DURABLE_HOLD="+dir)
	_, inErr := holder.StdinPipe()
	out, outErr := holder.StdoutPipe()
	must(t, errors.Join(inErr, outErr, holder.Start()))
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "held\n" {
		t.Fatalf("the holder said %q: %v", line, err)
	}
	if _, err := durable.Lock(durable.OS, dir); !errors.Is(err, durable.ErrLocked) {
		t.Fatalf("beside the holder: %v", err)
	}
	must(t, holder.Process.Kill())
	_ = holder.Wait()
	lock, err := durable.Lock(durable.OS, dir)
	must(t, err)
	must(t, lock.Close())
}
