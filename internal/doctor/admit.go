package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/doctor/execution"
	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

// traceMemory bounds one second of a trace. That of a saturated 16-core service is about 20 MiB.
const traceMemory = 128 << 20

// admit reads every part. One that cannot be read becomes a gap.
func admit(ctx context.Context, c *capture.Capture, module string, traceTime time.Duration) *patient {
	p := &patient{capture: c, gaps: append([]capture.Gap{}, c.Gaps...), inferred: []string{}, creators: map[string]stacks.Frame{}}
	p.readTrace(ctx, traceTime)
	p.readCPU()
	p.readHeaps()
	p.readGoroutines()
	p.readFigures()
	for _, f := range p.files(capture.Mutex) {
		p.contentions = f.Samples
	}
	for _, f := range p.files(capture.Block) {
		if locks := f.Samples.Under(lockCalls...); len(locks) > 0 {
			p.contentions = locks // these name who waited, which is the better place
		}
	}

	p.seconds = cmp.Or(c.Seconds, p.cpuSeconds)
	if p.trace != nil {
		p.seconds = cmp.Or(c.Seconds, p.trace.Seconds)
		if len(c.Of(capture.CPU)) == 0 && p.trace.Seconds < p.seconds/2 { // it died
			p.seconds = p.trace.Seconds
		}
	}
	p.owner = stacks.NewOwner(p.allStacks, module)
	p.heap = p.measureHeap()
	p.dropOldGarbage()
	p.measureWaits()
	return p
}

func (p *patient) read(part capture.Part, read func(io.Reader) error) {
	file, err := p.capture.Open(part)
	if err == nil {
		defer file.Close()
		err = read(file)
	}
	if err != nil {
		p.gap(part.Kind.Title(), err.Error())
	} else {
		p.partsRead++
	}
}

func (p *patient) files(kind capture.Kind) (files []*stacks.File) {
	for _, part := range p.capture.Of(kind) {
		p.read(part, func(r io.Reader) error {
			f, err := stacks.Read(r, kind)
			if err == nil {
				files = append(files, f)
			}
			return err
		})
	}
	return files
}

func (p *patient) readTrace(ctx context.Context, allowed time.Duration) {
	parts := p.capture.Of(capture.Trace)
	if len(parts) == 0 {
		return
	}
	if len(parts) > 1 {
		p.gap("earlier traces", "only the newest trace is read")
	}
	p.read(parts[len(parts)-1], func(r io.Reader) error {
		content, err := capture.Unzipped(r)
		if err != nil {
			return err
		}
		if p.trace, err = execution.Read(ctx, content, execution.Limits{Memory: traceMemory, Time: allowed}); p.trace != nil && err != nil {
			p.gap("part of the execution trace", err.Error())
			return nil
		}
		return err
	})
}

func (p *patient) readCPU() {
	for _, f := range p.files(capture.CPU) {
		if f.Seconds > 0 {
			p.cpu, p.cpuSeconds = append(p.cpu, f.Samples...), p.cpuSeconds+f.Seconds
		}
	}
	if p.cpuSeconds == 0 && p.trace != nil && len(p.trace.Samples) > 0 {
		p.cpu, p.cpuSeconds = slices.Clone(p.trace.Samples), p.trace.Seconds
		p.infer("CPU time is from the samples in the trace, since there is no CPU profile.")
	}
	for i := range p.cpu {
		p.cpu[i].Value /= p.cpuSeconds
	}
	p.grossCores, p.cpu = p.cpu.Total(), p.cpu.Outside(ownWork...)
}

// readHeaps takes garbage to be what was freed. A heap profile is a collection or two
// old, so what it gains in allocations may be only what the program loaded as it started.
func (p *patient) readHeaps() {
	heaps := p.files(capture.Heap)
	if len(heaps) == 0 {
		return
	}
	first, last := heaps[0], heaps[len(heaps)-1]
	p.inUse, p.garbage = last.InUse.Outside(ownWork...), last.Samples.Since(last.InUse).Outside(ownWork...)
	if gained := p.garbage.Since(first.Samples.Since(first.InUse)); len(gained) > 0 {
		p.garbage = gained
	}
}

// dropOldGarbage is for a capture of few cycles, in which what was freed may have been
// made long before. It keeps only the lines that the CPU profile saw at work.
func (p *patient) dropOldGarbage() {
	const ampleCycles, leastSamples = 8, 10
	if p.heap.rate*p.seconds >= ampleCycles || p.cpuSamples() < leastSamples {
		return
	}
	ran := map[stacks.Frame]bool{}
	for _, s := range p.cpu {
		ran[p.owner.Own(s.Stack)] = true
	}
	recent := p.garbage.Where(func(s stacks.Stack) bool { return ran[p.owner.Own(s)] })
	if recent.Total() < p.garbage.Total()/2 {
		p.gap("most of the garbage", "the heap profile is older than the capture, and brought up to date only by GC cycles; capture for longer")
	}
	p.garbage = recent
}

func (p *patient) readGoroutines() {
	for _, f := range p.files(capture.Goroutines) {
		p.censuses = append(p.censuses, f.Samples.Outside(ownWork...))
		maps.Copy(p.creators, f.Creators)
	}
	for _, f := range p.files(capture.Dump) {
		maps.Copy(p.creators, f.Creators)
	}
}

func (p *patient) readFigures() {
	for _, part := range p.capture.Of(capture.Stats) {
		p.read(part, func(r io.Reader) error {
			stats, err := capture.ParseMemStats(r)
			if err == nil {
				p.stats = append(p.stats, memStats{stats, part.At})
			}
			return err
		})
	}
	for _, part := range p.capture.Of(capture.Metrics) {
		p.read(part, func(r io.Reader) error {
			return json.NewDecoder(io.LimitReader(r, capture.MaxProfileBytes)).Decode(&p.metrics)
		})
	}
}

func (p *patient) allStacks(yield func(stacks.Stack) bool) {
	profiles := append([]stacks.Profile{p.cpu, p.garbage, p.inUse, p.contentions}, p.censuses...)
	for _, profile := range profiles {
		for _, s := range profile {
			if !yield(s.Stack) {
				return
			}
		}
	}
	if p.trace != nil {
		for _, w := range p.trace.Waits {
			if !yield(w.Stack) {
				return
			}
		}
	}
}
