package stacks

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/google/pprof/profile"

	"github.com/evenkeel-go/evenkeel/internal/capture"
)

// A File is one profile, as read.
type File struct {
	// Samples has CPU or waits in seconds, bytes allocated, or goroutines by count.
	Samples Profile
	InUse   Profile // of a heap
	Seconds float64 // how long it was taken over, if it was
	// Creators has the go statement that started each root function, if it is a dump.
	Creators map[string]Frame
}

// Read reads a profile of one kind, in binary form or as text.
func Read(r io.Reader, kind capture.Kind) (*File, error) {
	content, err := capture.Unzipped(r)
	if err != nil {
		return nil, err
	}
	if head, _ := content.Peek(64); len(head) > 0 && isText(head) {
		return readText(content, kind)
	}
	p, err := capture.ParseProfile(content)
	if err != nil {
		return nil, err
	}
	if capture.KindOf(p) != kind {
		return nil, fmt.Errorf("it is not a %s", kind.Title())
	}
	f, frames := &File{Seconds: max(0, float64(p.DurationNanos)/1e9)}, 0
	for _, s := range p.Sample {
		stack := stackOf(s)
		if frames += len(stack); frames > maxFrames {
			return nil, errTooManyFrames
		}
		value := func(i int) float64 { return max(0, float64(s.Value[i])) }
		switch kind {
		case capture.Heap:
			f.addHeap(stack, value(0), value(1), value(2), value(3))
		case capture.Goroutines:
			f.Samples = append(f.Samples, Sample{stack, value(0), value(0)})
		default:
			f.Samples = append(f.Samples, Sample{stack, value(0), value(1) / 1e9})
		}
	}
	return f, nil
}

const (
	maxFrames = 4_000_000 // in a profile
	maxDepth  = 1024      // of a stack, which is as deep as the runtime records
)

var errTooManyFrames = fmt.Errorf("it is over the limit of %d frames for a profile", maxFrames)

func (f *File) addHeap(stack Stack, objects, size, liveObjects, liveSize float64) {
	if size > 0 {
		f.Samples = append(f.Samples, Sample{stack, objects, size})
	}
	if liveSize > 0 {
		f.InUse = append(f.InUse, Sample{stack, liveObjects, liveSize})
	}
}

func stackOf(s *profile.Sample) Stack {
	stack := make(Stack, 0, min(len(s.Location), maxDepth))
	for _, at := range s.Location {
		for _, line := range at.Line { // more than one where calls were inlined
			if len(stack) == maxDepth {
				return stack
			}
			if line.Function != nil {
				stack = append(stack, Frame{line.Function.Name, line.Function.Filename, int(line.Line)})
			}
		}
	}
	return stack
}

func isText(head []byte) bool {
	return !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' }) && utf8.Valid(head[:len(head)/2])
}
