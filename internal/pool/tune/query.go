package tune

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

const maxQueryBytes = 1 << 20

// A Query is one statement.
type Query struct {
	SQL   string   // with its parameters as $1, $2…
	Names []string // that they had, if they were written as :name or @name
	Types []uint32 // of its parameters, once the server has described it
}

// token matches what may hide a parameter's mark, and then a parameter, or a call.
var token = regexp.MustCompile(`--.*|/\*(?s:.*?)\*/|\b[eE]'(?:[^'\\]|\\(?s:.)|'')*'|'[^']*'|"[^"]*"|::|[<@]@|[\pL\d_\]]:\b|` +
	`\$\d+|\$(?:[\pL_][\pL\d_]*)?\$|:'\w+'|[:@][\pL_][\pL\d_]*|[\pL_][\pL\d_$]*(?:\s*\(|:\b)?`)

// lasting matches the calls of built-in functions that a read-only transaction allows, and whose
// effect a rollback does not undo.
var lasting = regexp.MustCompile(`(?i)^(?:pg_(?:try_)?advisory_lock(?:_shared)?|pg_(?:terminate|cancel)_backend|pg_stat\w*_reset\w*|` +
	`pg_(?:create|drop|copy)_\w+|pg_reload_conf|pg_promote|pg_switch_wal|pg_logical_\w+|lo_export|dblink\w*)\s*\($`)

// ReadQuery reads a file of SQL.
func ReadQuery(from io.Reader) (*Query, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxQueryBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxQueryBytes:
		return nil, errors.New("a query can be at most 1 MiB")
	case !utf8.Valid(text) || slices.Contains(text, 0):
		return nil, errors.New("it is not in UTF-8; save it as UTF-8")
	case strings.TrimSpace(string(text)) == "":
		return nil, errors.New("it is empty")
	}
	return parseQuery(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
}

func parseQuery(text string) (*Query, error) {
	q := &Query{}
	var sql strings.Builder
	numbered := false
	numbers := map[string]int{}
	for rest := text; rest != ""; {
		before, word := nextToken(rest)
		rest = rest[len(before)+len(word):]
		switch name := parameterName(word); {
		case lasting.MatchString(word):
			return nil, fmt.Errorf("it calls %s, whose effect outlasts a read-only transaction; take that out", strings.TrimRight(word, "( \t\n"))
		case name != "":
			if numbers[name] == 0 {
				q.Names = append(q.Names, name)
				numbers[name] = len(q.Names)
			}
			word = fmt.Sprint("$", numbers[name])
		case len(word) > 1 && word[0] == '$' && !strings.HasSuffix(word, "$"):
			numbered = true
		}
		sql.WriteString(before + word)
	}
	if numbered { // then a colon or an @ is PostgreSQL's own
		return &Query{SQL: text}, nil
	}
	q.SQL = sql.String()
	return q, nil
}

func nextToken(text string) (before, word string) {
	at := token.FindStringIndex(text)
	if at == nil {
		return text, ""
	}
	before, word = text[:at[0]], text[at[0]:at[1]]
	if word[0] == '$' && strings.HasSuffix(word, "$") { // a dollar quote, which runs to its twin
		_, after, _ := strings.Cut(text[at[1]:], word)
		word = text[at[0] : len(text)-len(after)]
	}
	return before, word
}

func parameterName(word string) string {
	if len(word) < 2 || word == "::" || word == "@@" || word[0] != ':' && word[0] != '@' {
		return ""
	}
	return strings.Trim(word[1:], "'")
}

// Describe has the server check the query, and sets Types.
func (q *Query) Describe(ctx context.Context, session *pool.Session, timeout time.Duration) error {
	types, columns, err := session.Describe(ctx, timeout, q.SQL)
	if err != nil {
		return q.explain(err)
	}
	// That rules out all that could end the transaction, or outlast it, such as COMMIT and PREPARE.
	if columns == 0 {
		return errors.New("it returns no rows; only a read-only query, such as a SELECT, can be run")
	}
	q.Types = types
	return nil
}

func (q *Query) explain(err error) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	reason := pool.Reason(err)
	switch {
	case !ok:
	case refusal.Code == "25006":
		reason += "; only a read-only query can be run"
	case strings.Contains(reason, "multiple commands"):
		reason = "it has several statements; keep one read-only query"
	case refusal.Code == "42P18":
		reason += "; give it one, as in $1::text"
	case refusal.Position > 0:
		text := []rune(q.SQL)
		reason = fmt.Sprintf("line %d: %s", 1+strings.Count(string(text[:min(int(refusal.Position), len(text))]), "\n"), reason)
	}
	return errors.New(reason)
}
