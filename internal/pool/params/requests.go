package params

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

// readRequests takes parameters from query strings. A log has other routes too, so a
// request that lacks one is left out.
func (t *Tape) readRequests(from io.Reader, wanted Wanted) error {
	t.unit = "request"
	recorded, err := tape.Read(from, tape.Options{ReadBody: func(string) (string, error) { return "", nil }})
	if err != nil {
		return err
	}
	var firstErr error
	for i, request := range recorded.Requests {
		names, values := queryOf(request.Target)
		indexes, err := wanted.pick(names)
		if err != nil {
			if t.Skipped++; firstErr == nil && len(names) > 0 {
				firstErr = fmt.Errorf("request %d: %w", i+1, err)
			}
			continue
		}
		row := make([]string, t.width)
		wanted.Names = make([]string, t.width) // later requests may have another order
		for j, index := range indexes {
			row[j], wanted.Names[j] = values[index], names[index]
		}
		if err := t.add(i+1, row); err != nil {
			return err
		}
	}
	if t.Len() == 0 {
		return firstErr
	}
	return nil
}

// queryOf keeps to the order of a query string, and to the first value of each name.
func queryOf(target string) (names, values []string) {
	const mostNames = 1000
	_, query, _ := strings.Cut(target, "?")
	for pair := range strings.SplitSeq(query, "&") {
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(rawName)
		if value, err := url.QueryUnescape(rawValue); err == nil && name != "" && len(names) < mostNames && !slices.Contains(names, name) {
			names, values = append(names, name), append(values, value)
		}
	}
	return names, values
}
