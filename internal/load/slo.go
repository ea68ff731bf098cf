package load

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An SLO is what a test must achieve. The zero value asks for nothing.
type SLO []clause

type clause struct {
	text       string
	figure     figure
	percentile float64 // for latency
	limit      float64 // in milliseconds, percent, or requests a second
	orEqual    bool
}

type figure int

const (
	latencyFigure figure = iota
	errorsFigure
	rateFigure
)

var clausePattern = regexp.MustCompile(`^(p\d+(?:\.\d+)?|max|errors?|rate)([<>])(=?)(.+)$`)

// ParseSLO reads clauses such as p99<50ms,errors<0.1%,rate>1000.
func ParseSLO(text string) (SLO, error) {
	var slo SLO
	for part := range strings.SplitSeq(text, ",") {
		c, err := parseClause(strings.ToLower(strings.Join(strings.Fields(part), "")))
		if err != nil {
			return nil, err
		}
		slo = append(slo, c)
	}
	return slo, nil
}

// UnmarshalText is [ParseSLO]. It adds to the goals that s has.
func (s *SLO) UnmarshalText(text []byte) error {
	more, err := ParseSLO(string(text))
	*s = append(*s, more...)
	return err
}

func parseClause(text string) (c clause, err error) {
	parts := clausePattern.FindStringSubmatch(text)
	if parts == nil || (parts[1] == "rate") != (parts[2] == ">") {
		return c, fmt.Errorf("%q is not a goal such as p99<50ms, max<1s, errors<0.1%% or rate>1000", text)
	}
	c = clause{text: text, orEqual: parts[3] != ""}
	switch name, value := parts[1], parts[4]; name {
	case "rate":
		c.figure = rateFigure
		c.limit, err = ParseRate(value)
	case "errors", "error":
		number, percent := strings.CutSuffix(value, "%")
		c.figure = errorsFigure
		if c.limit, err = strconv.ParseFloat(number, 64); err != nil || !(c.limit >= 0 && c.limit <= 100) || !percent && c.limit != 0 {
			return c, fmt.Errorf("%q needs a percentage, as in errors<0.1%%", text)
		}
		c.orEqual = c.orEqual || c.limit == 0
	default:
		if c.percentile = parsePercentile(name); c.percentile <= 0 || c.percentile > 100 {
			return c, fmt.Errorf("%s is not a percentile such as p50, p99 or p99.9", name)
		}
		limit, lengthErr := parseLength(value)
		c.limit, err = Millis(limit), lengthErr
	}
	return c, err
}

// parsePercentile takes p999 for p99.9, and returns 0 for nonsense.
func parsePercentile(name string) float64 {
	if name == "max" {
		return 100
	}
	digits := name[1:]
	if len(digits) > 2 && strings.HasPrefix(digits, "99") && !strings.Contains(digits, ".") {
		digits = "99." + digits[2:]
	}
	percentile, _ := strconv.ParseFloat(digits, 64)
	return percentile
}

func (s SLO) String() string {
	texts := make([]string, len(s))
	for i, c := range s {
		texts[i] = c.text
	}
	return strings.Join(texts, ",")
}

func (s SLO) has(f figure) bool {
	return slices.ContainsFunc(s, func(c clause) bool { return c.figure == f })
}

// A Verdict says whether a test held its SLO.
type Verdict struct {
	Met   bool   `json:"met"`
	Goals []Goal `json:"goals"`
}

// A Goal is one clause of an SLO, judged.
type Goal struct {
	Goal     string `json:"goal"`
	Met      bool   `json:"met"`
	Measured string `json:"measured"`
}

func (s SLO) judge(r *Result) *Verdict {
	if len(s) == 0 {
		return nil
	}
	verdict := &Verdict{Met: true}
	for _, c := range s {
		goal := c.judge(r)
		verdict.Met, verdict.Goals = verdict.Met && goal.Met, append(verdict.Goals, goal)
	}
	return verdict
}

func (c clause) judge(r *Result) Goal {
	below := func(a, b float64) bool { return a < b || c.orEqual && a == b }
	switch {
	case r.Requests == 0, r.OK == 0 && c.figure == latencyFigure:
		return Goal{c.text, false, "no good reply"}
	case c.figure == errorsFigure:
		percent := float64(100*(r.Requests-r.OK)) / float64(r.Requests)
		return Goal{c.text, below(percent, c.limit), FormatShare(r.ErrorShare())}
	case c.figure == rateFigure:
		return Goal{c.text, below(c.limit, r.Rates.Good), FormatRate(r.Rates.Good)}
	}
	latency := Millis(r.Overall().At(c.percentile))
	return Goal{c.text, below(latency, c.limit), FormatMillis(latency)}
}
