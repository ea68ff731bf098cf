package gctune

import (
	"bytes"
	"io/fs"
	"os"
	"strconv"
	"time"
)

const (
	sourceCgroup  = "cgroup"
	sourceMachine = "machine"
	sourceProgram = "program"

	surveyEvery = time.Second
)

// A budget is a limit on memory, or 0, and the part of it that is not the Go runtime's.
type budget struct {
	limit, outside int64
	source         string
}

func (b budget) left() int64 { return max(b.limit-b.outside, 0) }

// tighten takes the other budget if that leaves less.
func (b *budget) tighten(other budget) {
	if other.limit > 0 && other.limit <= maxSize && (b.limit == 0 || other.left() < b.left()) {
		*b = other
	}
}

// A host finds the budget in Linux's files. Whatever it cannot read sets no limit.
type host struct {
	files   files
	given   budget
	reserve int64

	cgroups  cgroups
	shared   budget // the tightest at the last survey, with only other processes outside
	surveyed time.Time
}

func (h *host) budget(r reading) budget {
	own := h.anonymous()
	if h.surveyed.IsZero() || r.at.Sub(h.surveyed) >= surveyEvery {
		h.shared, h.surveyed = h.given, r.at
		h.shared.tighten(h.cgroups.tightest(&h.files, own))
		h.shared.tighten(h.machine(own))
	}
	b := h.shared
	b.outside += max(own-r.mapped, h.reserve)
	return b
}

// anonymous is the process's resident memory, less the pages of files, which the
// kernel can drop.
func (h *host) anonymous() int64 {
	var pages [3]int64 // in all, resident, and of files
	rest := h.files.read("proc/self/statm")
	for i := range pages {
		var word []byte
		word, rest, _ = bytes.Cut(rest, []byte(" "))
		pages[i] = min(number(word), maxSize/int64(os.Getpagesize()))
	}
	return max(pages[1]-pages[2], 0) * int64(os.Getpagesize())
}

func (h *host) machine(own int64) budget {
	text := h.files.read("proc/meminfo")
	total, available := field(text, "MemTotal:")<<10, field(text, "MemAvailable:")<<10
	b := budget{limit: total, source: sourceMachine}
	if available > 0 {
		b.outside = max(total-available-own, 0)
	}
	return b
}

// files reads small files into one buffer, so that watching makes next to no garbage.
type files struct {
	root   fs.FS // or nil
	buffer bytes.Buffer
}

// read returns nil on any fault. The text is good until the next read.
func (f *files) read(name string) []byte {
	if f.root == nil {
		return nil
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	f.buffer.Reset()
	if _, err := f.buffer.ReadFrom(file); err != nil {
		return nil
	}
	return f.buffer.Bytes()
}

// field returns the number that follows name at the start of a line, or 0.
func field(text []byte, name string) int64 {
	for line := range bytes.Lines(text) {
		if key, rest, _ := bytes.Cut(line, []byte(" ")); string(key) == name {
			value, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte(" "))
			return number(value)
		}
	}
	return 0
}

// number returns 0 for all that is not a size, such as v2's "max" and the huge
// figure by which v1 says the same.
func number(text []byte) int64 {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] < '0' || text[0] > '9' {
		return 0
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n > maxSize {
		return 0
	}
	return n
}
