package pool

import (
	"context"
	"errors"
	"net"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

// Plain keeps a server's text to one line that can neither steer a terminal nor turn
// the words around it.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Reason is the cause of a failure, in one plain line.
func Reason(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return Plain(refusal.Message)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer came in time"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return Plain(failure.Error())
	}
	return Plain(err.Error())
}
