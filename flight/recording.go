package flight

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// The files of a recording.
const (
	ManifestFile  = "recording.json"
	TraceFile     = "trace.out"
	HeapFile      = "heap.pprof"
	GoroutineFile = "goroutine.pprof"
	MetricsFile   = "metrics.json"
)

const (
	format  = "evenkeel-flight"
	version = 1

	maxManifestBytes = 64 << 10
	idTime           = "20060102T150405.000Z"
)

var (
	idPattern   = regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}Z-[a-z]+$`)
	namePattern = regexp.MustCompile(`^\w[\w.-]*$`)

	errLater = errors.New("a later version wrote it; upgrade to read it")
)

// A Cause is why a recording was saved.
type Cause string

// The causes.
const (
	Slow      Cause = "slow"
	Asked     Cause = "asked"
	Scheduled Cause = "scheduled"
)

// A Recording describes one save. As JSON, it is the file recording.json.
type Recording struct {
	Format  string `json:"format"`  // "evenkeel-flight"
	Version int    `json:"version"` // of the layout

	// ID is the name of its folder. Those in one Dir sort in the order of saving,
	// even if the clock was set back.
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Cause Cause     `json:"cause"`
	// Note names the slow request, or is what the asker said, cut to 256 bytes.
	Note string `json:"note,omitempty"`
	// TookMillis is how long the slow request took, or had taken so far if Unfinished.
	TookMillis float64 `json:"took_ms,omitempty"`
	Unfinished bool    `json:"unfinished,omitempty"`

	Program string `json:"program"` // the name of the executable
	PID     int    `json:"pid"`
	Go      string `json:"go"` // such as "go1.26.1": go tool trace must be at least as new

	// Files has the size in bytes of each of the other files, by name.
	Files map[string]int64 `json:"files"`
}

// Read describes the recording in a folder.
func Read(folder string) (Recording, error) {
	var r Recording
	file, err := os.Open(filepath.Join(folder, ManifestFile))
	if err == nil {
		defer file.Close()
		r, err = decode(file)
	}
	if err != nil {
		return Recording{}, fmt.Errorf("flight: cannot read %s as a recording: %w", folder, err)
	}
	return r, nil
}

func decode(manifest io.Reader) (r Recording, _ error) {
	text, err := io.ReadAll(io.LimitReader(manifest, maxManifestBytes))
	if err != nil {
		return r, err
	}
	// A later version's fields may not fit, so its number is looked at first.
	err = json.Unmarshal(text, &r)
	switch {
	case r.Format == format && r.Version > version:
		return r, fmt.Errorf("its layout is version %d: %w", r.Version, errLater)
	case err != nil:
		return r, fmt.Errorf("%s is damaged: %w", ManifestFile, err)
	case r.Format != format || r.Version != version:
		return r, fmt.Errorf("%s does not have the format %q, version %d", ManifestFile, format, version)
	}
	for name := range r.Files {
		if !namePattern.MatchString(name) {
			return r, fmt.Errorf("%s lists %q, which is not a plain file name", ManifestFile, name)
		}
	}
	return r, nil
}

// List describes the recordings in dir, newest first. It leaves out any that [Read]
// refuses, and any that has been renamed.
func List(dir string) ([]Recording, error) {
	ids, err := listIDs(dir)
	if err != nil {
		return nil, fmt.Errorf("flight: %w", err)
	}
	recordings := []Recording{}
	for _, id := range slices.Backward(ids) {
		if r, err := Read(filepath.Join(dir, id)); err == nil && r.ID == id {
			recordings = append(recordings, r)
		}
	}
	return recordings, nil
}

// listIDs returns the folders that are named as recordings are, oldest first.
func listIDs(dir string) (ids []string, _ error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && idPattern.MatchString(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}
