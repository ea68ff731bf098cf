package capture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/evenkeel-go/evenkeel/flight"
)

// Open reads a saved capture, a flight recording, a folder of recordings (the
// newest), or loose profiles and traces of one program, as files or in a folder.
// Files are known by their content, and not by their names.
func Open(paths ...string) (*Capture, error) {
	var files []string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		whole := openerOf(path, info.IsDir())
		switch {
		case whole != nil && len(paths) > 1:
			return nil, fmt.Errorf("%s is a whole capture, so name it alone", path)
		case whole != nil:
			c, err := whole()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return c, nil
		case info.IsDir():
			inside, err := filesIn(path)
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a plain file; save it as one first", path)
		default:
			files = append(files, path)
		}
	}
	return openLoose(strings.Join(paths, ", "), files)
}

// openerOf returns nil unless path is a capture in itself.
func openerOf(path string, isDir bool) func() (*Capture, error) {
	if !isDir {
		if filepath.Base(path) == flight.ManifestFile {
			return func() (*Capture, error) { return OpenRecording(filepath.Dir(path)) }
		}
		if startsWith(path, "PK\x03\x04") {
			return func() (*Capture, error) { return openArchive(path) }
		}
		return nil
	}
	if _, err := os.Stat(filepath.Join(path, flight.ManifestFile)); err == nil {
		return func() (*Capture, error) { return OpenRecording(path) }
	}
	if recordings, _ := flight.List(path); len(recordings) > 0 {
		return func() (*Capture, error) { return OpenRecording(filepath.Join(path, recordings[0].ID)) }
	}
	return nil
}

func startsWith(path, magic string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // opening a pipe would wait for its writer
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(magic))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == magic
}

func filesIn(dir string) (files []string, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, path)
		}
	}
	return files, err
}

func openFile(name string) (io.ReadCloser, error) { return os.Open(name) }

// OpenRecording reads the folder of one flight recording.
func OpenRecording(folder string) (*Capture, error) {
	r, err := flight.Read(folder)
	if err != nil {
		return nil, err
	}
	c := &Capture{Target: strings.TrimSpace(fmt.Sprintf("%s, recording %s %s", r.Program, r.ID, r.Note)), Started: r.Time, open: openFile}
	for _, p := range []Part{
		{Kind: Goroutines, Name: flight.GoroutineFile}, {Kind: Heap, Name: flight.HeapFile},
		{Kind: Metrics, Name: flight.MetricsFile}, {Kind: Trace, Name: flight.TraceFile},
	} {
		p.Name = filepath.Join(folder, p.Name)
		if _, err := os.Stat(p.Name); err != nil {
			c.Gaps = append(c.Gaps, Gap{p.Kind.Title(), "the recording has no " + filepath.Base(p.Name)})
		} else {
			c.Parts = append(c.Parts, p)
		}
	}
	return c, nil
}

func openLoose(target string, files []string) (*Capture, error) {
	if len(files) > maxParts {
		return nil, fmt.Errorf("%s: there are %d files, and the limit is %d; name those to read", target, len(files), maxParts)
	}
	c, taken := &Capture{Target: target, open: openFile}, map[string]time.Time{}
	for _, name := range files {
		kinds, at, err := identify(name)
		if err != nil {
			c.Gaps = append(c.Gaps, Gap{name, err.Error()})
		}
		for _, kind := range kinds {
			c.Parts, taken[name] = append(c.Parts, Part{Kind: kind, Name: name}), at
		}
	}
	switch {
	case len(files) == 0:
		return nil, fmt.Errorf("%s holds no profile, trace or recording", target)
	case len(c.Parts) == 0:
		return nil, fmt.Errorf("%s: %s", c.Gaps[0].What, c.Gaps[0].Why)
	}
	slices.SortStableFunc(c.Parts, func(a, b Part) int { return taken[a.Name].Compare(taken[b.Name]) })
	c.Started = taken[c.Parts[0].Name]
	for i, p := range c.Parts {
		c.Parts[i].At = taken[p.Name].Sub(c.Started).Seconds()
	}
	return c, nil
}

var (
	traceHeader = regexp.MustCompile(`^go 1\.\d+ trace\x00`)
	dumpHeader  = regexp.MustCompile(`(?m)^\W*goroutine \d+ .*\[.*\]:`)
)

// identify says what a file holds, and when it was taken.
func identify(name string) ([]Kind, time.Time, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	info, statErr := file.Stat()
	content, err := Unzipped(file)
	if err = cmp.Or(statErr, err); err != nil {
		return nil, time.Time{}, err
	}
	head, _ := content.Peek(content.Size())
	switch {
	case len(head) == 0:
		return nil, time.Time{}, errors.New("the file is empty")
	case traceHeader.Match(head):
		return []Kind{Trace}, info.ModTime(), nil
	case bytes.Contains(head, []byte("goroutine profile: total")) || dumpHeader.Match(head):
		return []Kind{Goroutines}, info.ModTime(), nil
	case bytes.Contains(head, []byte("heap profile: ")):
		return []Kind{Heap, Stats}, info.ModTime(), nil
	case bytes.HasPrefix(head, []byte("--- ")):
		return nil, time.Time{}, errors.New("a mutex or block profile is read only in binary form; fetch it without debug=1")
	}
	p, err := ParseProfile(content)
	if errors.Is(err, errNotProfile) {
		err = errors.New("it is not a saved capture, a Go profile or an execution trace, or it is cut short")
	}
	if err != nil {
		return nil, time.Time{}, err
	}
	kind := KindOf(p)
	switch {
	case kind == "":
		return nil, time.Time{}, fmt.Errorf("a profile of %q is not one that is examined", p.SampleType[0].Type)
	case p.TimeNanos == 0:
		return []Kind{kind}, info.ModTime(), nil
	}
	return []Kind{kind}, time.Unix(0, p.TimeNanos), nil
}

// KindOf returns a profile's kind, or none.
func KindOf(p *profile.Profile) Kind {
	var types []string
	for _, t := range p.SampleType {
		types = append(types, t.Type)
	}
	switch strings.Join(types, " ") {
	case "samples cpu":
		return CPU
	case "alloc_objects alloc_space inuse_objects inuse_space":
		return Heap
	case "goroutine", "goroutines":
		return Goroutines
	case "contentions delay":
		// The two have one form. A mutex profile's stacks are of those who unlock.
		if slices.ContainsFunc(p.Function, func(f *profile.Function) bool {
			return strings.HasPrefix(f.Name, "sync.") && strings.HasSuffix(f.Name, "nlock")
		}) && !slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.Name == "sync.(*Mutex).Lock" }) {
			return Mutex
		}
		return Block
	}
	return ""
}
