package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/doctor/escapes"
	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
)

// A source is the program's module on this machine. Its zero value is none.
type source struct{ root, module string }

var moduleLine = regexp.MustCompile(`(?m)^\W*module\s+"?([^\s"]+)`)

// CheckSource reports whether a folder will do as [Options.Source].
func CheckSource(dir string) error {
	_, err := openSource(dir)
	return err
}

func openSource(dir string) (source, error) {
	if dir == "" {
		return source{}, nil
	}
	root, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.Stat(root)
	}
	for ; err == nil; root = filepath.Dir(root) {
		text, _ := os.ReadFile(filepath.Join(root, "go.mod"))
		if m := moduleLine.FindSubmatch(text); m != nil {
			return source{root, string(m[1])}, nil
		}
		if root == filepath.Dir(root) {
			err = fmt.Errorf("%s is not in a Go module; name the folder of the program's go.mod", dir)
		}
	}
	return source{}, err
}

// annotate adds the text of each finding's line, and why it allocates.
func (s source) annotate(ctx context.Context, p *patient, findings []Finding) {
	if s.root == "" {
		return
	}
	for i := range findings {
		f := &findings[i]
		if f.Source = s.line(f.Location); f.Source == "" && p.owner.Owns(f.Location) {
			p.gap("source", fmt.Sprintf("%s has no %s; check out the code that the program was built from", s.root, brief(f.Location)))
		}
	}
	allocates := kinds(Allocation, GCFrequency, MarkAssist)
	if !slices.ContainsFunc(findings, allocates) {
		return
	}
	reasons, err := s.explain(ctx, p.capture)
	if err != nil {
		p.gap("why lines allocate", err.Error())
		return
	}
	for i := range findings {
		f := &findings[i]
		if site := reasons.At(f.Location.File, f.Location.Line); site != nil && allocates(*f) {
			if f.Evidence = append(f.Evidence, "why the line allocates: "+site.Why()); f.Kind == Allocation && f.Advice != setUpAdvice {
				f.Advice = sentence(site.Advice())
			}
		}
	}
}

func (s source) explain(ctx context.Context, c *capture.Capture) (*escapes.Report, error) {
	heaps := c.Of(capture.Heap)
	if len(heaps) == 0 {
		return nil, fmt.Errorf("there is no %s", capture.Heap.Title())
	}
	file, err := c.Open(heaps[len(heaps)-1])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	profile, err := capture.ParseProfile(file)
	if err != nil {
		return nil, err
	}
	return escapes.Explain(ctx, escapes.Source{Dir: s.root}, profile)
}

// line finds a frame's file by the longest end of its path that is in the module, since
// the program may have been built anywhere. It reads nothing outside the module.
func (s source) line(at stacks.Frame) string {
	const mostBytes = 16 << 20
	if !strings.HasSuffix(at.File, ".go") {
		return ""
	}
	root, err := os.OpenRoot(s.root)
	if err != nil {
		return ""
	}
	defer root.Close()
	for name, more := at.File, true; more; _, name, more = strings.Cut(name, "/") {
		file, err := root.Open(name)
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(file, mostBytes))
		_ = file.Close()
		if lines := strings.Split(string(text), "\n"); at.Line >= 1 && at.Line <= len(lines) {
			return strings.TrimSpace(lines[at.Line-1])
		}
		break
	}
	return ""
}

func sentence(s string) string {
	if s == "" {
		return s
	}
	return strings.ToUpper(s[:1]) + strings.TrimSuffix(s[1:], ".") + "."
}
