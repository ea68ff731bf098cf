package gctune

import (
	"bytes"
	"os"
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

// A host finds the budget in Linux's files. A file that is not there sets no limit.
type host struct {
	files   files
	given   budget
	reserve int64

	cgroups  cgroups
	shared   budget // the tightest at the last survey, with only other processes outside
	surveyed time.Time
	unmapped int64 // the process's own memory outside the runtime, when last measured
}

// budget keeps what it last knew while files cannot be opened.
func (h *host) budget(r reading) budget {
	h.files.starved = false
	own := h.anonymous()
	if !h.files.starved {
		h.unmapped = own - r.mapped
	}
	if h.surveyed.IsZero() || r.at.Sub(h.surveyed) >= surveyEvery {
		found := h.given
		found.tighten(h.cgroups.tightest(&h.files, own))
		found.tighten(h.machine(own))
		if !h.files.starved || h.surveyed.IsZero() {
			h.shared, h.surveyed = found, r.at
		}
	}
	b := h.shared
	b.outside += max(h.unmapped, h.reserve)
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
	if bytes.Contains(text, []byte("MemAvailable:")) { // which may be 0
		b.outside = max(total-available-own, 0)
	}
	return b
}
