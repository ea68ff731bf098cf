package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	maxSize  = 1 << 20
	maxDepth = 32
)

// parse returns the root of the one document in data. An empty file has a null root.
func parse(data []byte) (*yaml.Node, *Fault) {
	if len(data) > maxSize {
		return nil, &Fault{Message: "the file is larger than 1 MiB"}
	}
	if line := firstLineNotUnicode(data); line > 0 {
		return nil, &Fault{line, "the text is not UTF-8; save the file as UTF-8"}
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data),
		yaml.WithUniqueKeys(false), // the decoder reports repeats, along with every other fault
		yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return nil, syntaxFault(err, data)
	}
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxFault(err, data)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case !isNull(root):
			return nil, &Fault{doc.Line, `a second document starts here; remove the "---"`}
		default:
			root = doc.Content[0]
		}
	}
}

// firstLineNotUnicode returns 0 for UTF-8, and for UTF-16 with a byte order mark.
func firstLineNotUnicode(data []byte) int {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		return 0
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return number
		}
	}
	return 0
}

func syntaxFault(err error, data []byte) *Fault {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Fault{Message: "not valid YAML: " + err.Error()}
	}
	fault := &Fault{cause.Mark.Line, "not valid YAML: " + cause.Message}
	if lines := strings.Split(string(data), "\n"); fault.Line >= 1 && fault.Line <= len(lines) {
		fault.Message += cmp.Or(syntaxHint(lines[fault.Line-1]), pasteHint(lines[:fault.Line]))
	}
	return fault
}

// syntaxHint names the usual slips that the parser describes in its own terms.
func syntaxHint(line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(line, " ${") || strings.Contains(line, "[${"):
		return `; within {…} or […], put "${NAME}" in quotes`
	case strings.Contains(line, " *") || strings.Contains(line, "[*"):
		return `; put a value that starts with * in quotes`
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return `; put a value with backslashes in 'single quotes'`
	}
	return ""
}

// pasteHint looks for what comes along with text copied from a web page. The
// parser may trip only some lines later.
func pasteHint(lines []string) string {
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; remove the ``` on line %d", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, which YAML does not count as a space", i+1)
		}
	}
	return ""
}

const nullTag = "!!null"

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == nullTag }
