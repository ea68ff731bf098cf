package escapes

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A listing is what the compiler says of some packages, under -m=2 and -S.
//
// Its -json log would be easier to read, but the build cache does not replay
// that, and one file's log overwrites another's of the same name.
type listing struct {
	calls    map[place][]call     // by the innermost line, if they were inlined
	verdicts map[place][]*verdict // by the outermost
	inlined  map[column]bool      // calls that were inlined
}

type column struct {
	place
	column int
}

// A call is one from compiled code into the runtime.
type call struct {
	symbol   string // the function that makes it
	callee   string // without "runtime."
	returnTo uint64 // the offset of the next instruction, modulo alignment
}

// A verdict says that a value needs the heap.
type verdict struct {
	column int
	value  string
	steps  []step // from the value to what outlives it
}

// A step moves a value's address, as in "from return &item (return)".
type step struct {
	code, how string
	to        string // a variable, {heap} or {storage for VALUE}
}

// compile gets the listing of the packages of some files.
func (t *tree) compile(ctx context.Context, files map[*sourceFile]bool) (*listing, error) {
	packages, withTests := map[string]bool{}, false
	for file := range files {
		packages[file.pkg.ImportPath] = true
		withTests = withTests || file.isTest()
	}
	if len(packages) == 0 {
		return new(listing), nil
	}
	names := slices.Sorted(maps.Keys(packages))
	// This compiles without linking. Flags with no pattern apply to the named packages alone.
	args := append([]string{"-export", "-test=" + strconv.FormatBool(withTests), "-f={{/**/}}", "--"}, names...)
	cmd := t.build(ctx, "list", append([]string{"-gcflags=-m=2 -S"}, args...)...)
	remarks, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	l := readListing(remarks, t.reported)
	if err := cmd.Wait(); err != nil {
		// Ask again, for the errors without the listing around them.
		if _, plain := output(t.build(ctx, "list", args...)); plain != nil {
			err = plain
		}
		return nil, fmt.Errorf("the code does not compile:\n%w", err)
	}
	return l, nil
}

var (
	instructionLine = regexp.MustCompile(`^\t0x[0-9a-f]+ (\d+) \((.*):(\d+)\)\t(?:CALL\truntime\.(\w+))?`)
	remarkLine      = regexp.MustCompile(`^(.+?):(\d+):(\d+): (.*)`)
	verdictRemark   = regexp.MustCompile(`^(\S.*) escapes to heap(?: in .*)?:$`)
	flowRemark      = regexp.MustCompile(`^  flow: (.*?) (?:←|=) `)
	stepRemark      = regexp.MustCompile(`^    from (.*) \(([^()]*)\) at .*:\d+`)
)

type listingReader struct {
	listing
	find func(name string) *sourceFile

	symbol  string   // the function being listed
	pending *call    // waits for the next instruction's offset
	at      place    // of pending
	verdict *verdict // being explained
	to      string   // where its present flow leads
}

func readListing(r io.Reader, find func(name string) *sourceFile) *listing {
	l := listingReader{listing: listing{map[place][]call{}, map[place][]*verdict{}, map[column]bool{}}, find: find}
	// The start of a line is enough, and some hold a whole function.
	lines, continued := bufio.NewReaderSize(r, 64<<10), false
	for {
		line, cut, err := lines.ReadLine()
		if err != nil {
			return &l.listing
		}
		if !continued {
			l.read(line)
		}
		continued = cut
	}
}

func (l *listingReader) read(line []byte) {
	if bytes.HasPrefix(line, []byte("\t")) {
		if l.pending != nil || bytes.Contains(line, []byte("\tCALL\truntime.")) {
			l.readInstruction(string(line))
		}
	} else if symbol, _, ok := bytes.Cut(line, []byte(" STEXT ")); ok {
		l.symbol = withoutTypes(string(symbol))
	} else if m := remarkLine.FindStringSubmatch(string(line)); m != nil {
		l.readRemark(column{place{l.find(m[1]), number(m[2])}, number(m[3])}, m[4])
	}
}

func (l *listingReader) readInstruction(line string) {
	m := instructionLine.FindStringSubmatch(line)
	if m != nil && l.pending != nil {
		l.pending.returnTo = uint64(number(m[1])) % alignment
		l.calls[l.at] = append(l.calls[l.at], *l.pending)
	}
	l.pending = nil
	if m != nil && kindOfCall(m[4]) != "" {
		if l.at = (place{l.find(m[2]), number(m[3])}); l.at.file != nil {
			l.pending = &call{symbol: l.symbol, callee: m[4]}
		}
	}
}

func (l *listingReader) readRemark(at column, remark string) {
	if strings.HasPrefix(remark, " ") {
		if l.verdict == nil {
			return
		}
		if m := flowRemark.FindStringSubmatch(remark); m != nil {
			l.to = m[1]
		} else if m := stepRemark.FindStringSubmatch(remark); m != nil {
			l.verdict.steps = append(l.verdict.steps, step{code: m[1], how: m[2], to: l.to})
		}
		return
	}
	l.verdict = nil
	if at.file == nil {
		return
	}
	if strings.HasPrefix(remark, "inlining call to ") {
		l.inlined[at] = true
	} else if m := verdictRemark.FindStringSubmatch(remark); m != nil {
		l.verdict = &verdict{column: at.column, value: m[1]}
		l.verdicts[at.place] = append(l.verdicts[at.place], l.verdict)
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // too many digits match no line
	return n
}
