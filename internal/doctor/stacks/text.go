package stacks

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/capture"
)

// The lines of the profiles that debug=1 gives, and of the dump that debug=2 or a crash does.
var (
	heapTitle  = regexp.MustCompile(`^heap profile: .* @ heap/(\d{1,12})$`)
	heapRecord = regexp.MustCompile(`^(\d{1,18}): (\d{1,18}) \[(\d{1,18}): (\d{1,18})\] @`)
	countLine  = regexp.MustCompile(`^(\d{1,12}) @`)
	frameLine  = regexp.MustCompile(`^#\s+0x\w+\s+(.+)\+0x\w+\s+(.+):(\d{1,9})$`)
	dumpTitle  = regexp.MustCompile(`^goroutine \d+ .*\[.*\]:$`)
	dumpPlace  = regexp.MustCompile(`^(.+):(\d{1,9})(?: \+0x.*)?$`)
)

type textReader struct {
	File
	heap   bool
	rate   float64 // bytes between a heap's samples
	values []float64
	stack  Stack
	call   string // the line of a dump that awaits its place
}

func readText(r io.Reader, kind capture.Kind) (*File, error) {
	t := textReader{File: File{Creators: map[string]Frame{}}, heap: kind == capture.Heap}
	limited := &io.LimitedReader{R: r, N: capture.MaxProfileBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		t.line(strings.Trim(lines.Text(), " \t\r\ufeff"))
	}
	t.begin()
	switch isGoroutines := kind == capture.Goroutines || kind == capture.Dump; {
	case lines.Err() != nil:
		return nil, lines.Err()
	case limited.N == 0:
		return nil, fmt.Errorf("it is over the limit of %d MiB for a profile", capture.MaxProfileBytes>>20)
	case t.heap && t.rate > 0, isGoroutines && len(t.Samples) > 0:
		return &t.File, nil
	}
	return nil, fmt.Errorf("it is not a Go %s", kind.Title())
}

func (t *textReader) line(line string) {
	if m := frameLine.FindStringSubmatch(line); m != nil {
		t.push(Frame{m[1], m[2], int(number(m[3]))})
	} else if t.heap {
		t.heapLine(line)
	} else if m := countLine.FindStringSubmatch(line); m != nil {
		t.begin(number(m[1]))
	} else if dumpTitle.MatchString(line) {
		t.begin(1)
	} else if m := dumpPlace.FindStringSubmatch(line); m != nil && t.call != "" {
		t.dumpFrame(m[1], int(number(m[2])))
	} else if line != "" {
		t.call = line
	}
}

func (t *textReader) heapLine(line string) {
	if m := heapTitle.FindStringSubmatch(line); m != nil {
		t.rate = max(1, number(m[1])/2) // it is written doubled
	} else if m := heapRecord.FindStringSubmatch(line); m != nil {
		t.begin(number(m[3]), number(m[4]), number(m[1]), number(m[2]))
	}
}

func (t *textReader) dumpFrame(file string, line int) {
	if creator, found := strings.CutPrefix(t.call, "created by "); found {
		creator, _, _ = strings.Cut(creator, " in goroutine ")
		t.Creators[t.stack.Root().Function] = Frame{creator, file, line}
	} else if arguments := strings.LastIndexByte(t.call, '('); arguments > 0 {
		t.push(Frame{t.call[:arguments], file, line})
	}
	t.call = ""
}

func (t *textReader) push(f Frame) {
	if len(t.stack) < maxDepth {
		t.stack = append(t.stack, f)
	}
}

// begin ends the sample under way, and starts one with those values.
func (t *textReader) begin(values ...float64) {
	switch v := t.values; {
	case len(t.stack) == 0:
	case len(v) == 1:
		t.Samples = append(t.Samples, Sample{t.stack, v[0], v[0]})
	case len(v) == 4 && v[0] > 0 && v[1] > 0 && t.rate > 0:
		// Text has the samples as drawn, and an object's chance of that grows with its size.
		scale := 1 / -math.Expm1(-v[1]/v[0]/t.rate)
		t.addHeap(t.stack, v[0]*scale, v[1]*scale, v[2]*scale, v[3]*scale)
	}
	t.values, t.stack, t.call = values, nil, ""
}

func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64) // a pattern has matched it
	return n
}
