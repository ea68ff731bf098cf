package main

import (
	"fmt"
	"regexp"
	"strings"
)

// A page is Markdown with slots. Each runs from "<!-- bench NAME -->" to "<!-- end -->".
// The slot "summary" is made from the others.
type page string

const summary = "summary"

var slot = regexp.MustCompile(`(?s)<!-- bench (\w+) -->(.*?)<!-- end -->`)

func (p page) benchmarks() (names []string) {
	for _, found := range slot.FindAllStringSubmatch(string(p), -1) {
		if found[1] != summary {
			names = append(names, found[1])
		}
	}
	return names
}

func (p page) with(name, text string) page {
	return page(slot.ReplaceAllStringFunc(string(p), func(old string) string {
		if opening := "<!-- bench " + name + " -->"; strings.HasPrefix(old, opening) {
			return opening + "\n" + strings.TrimSpace(text) + "\n<!-- end -->"
		}
		return old
	}))
}

var target = regexp.MustCompile(`(?m)^\| (.+) \| (.+) \| (at (?:most|least) .+?)(: \*\*missed\*\*)? \| .*\|$`)

// summed counts the targets, and lists each that is missed.
func (p page) summed() (_ page, anyMissed bool) {
	var all, missed int
	var rows strings.Builder
	for _, found := range slot.FindAllStringSubmatch(string(p), -1) {
		if found[1] == summary {
			continue
		}
		for _, row := range target.FindAllStringSubmatch(found[2], -1) {
			if all++; row[4] != "" {
				missed++
				fmt.Fprintf(&rows, "| [%s](#%[1]s) | %s | %s | %s |\n", found[1], row[1], row[2], row[3])
			}
		}
	}
	if missed == 0 {
		return p.with(summary, fmt.Sprintf("All %d targets are met.", all)), false
	}
	return p.with(summary, fmt.Sprintf("Of %d targets, %d are met. These are missed:\n\n| | | Measured | Target |\n|---|---|---|---|\n%s", all, all-missed, &rows)), true
}
