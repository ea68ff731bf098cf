package bookdb

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// maxSilence is how long a load waits for the server's next row. A deadline for the
// whole load would be too short for a large book, or too long for a frozen server.
const maxSilence = 10 * time.Second

// spelling makes COPY's output the same whatever the server's or the role's settings.
const spelling = `set local timezone = 'UTC'; set local datestyle = 'ISO'; set local extra_float_digits = 3; set local bytea_output = 'hex'`

// Load reads the live version. All its rows come from one snapshot, so a publish that
// removes it meanwhile does no harm.
func Load(ctx context.Context, db *postgres.Pool) (Version, *tariff.Book, error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	silence := time.AfterFunc(maxSilence, giveUp)
	defer silence.Stop()

	type fetched struct {
		version Version
		loader  *bookrows.Loader
	}
	f, err := postgres.Read(ctx, db, func(ctx context.Context, tx pgx.Tx) (f fetched, err error) {
		if f.version, err = liveVersion(ctx, tx); err != nil {
			return f, err
		}
		if f.loader, err = bookrows.NewLoader(f.version.Version); err != nil {
			return f, err
		}
		_, err = tx.Exec(ctx, spelling)
		for _, t := range bookrows.Tables {
			if f.loader.Begin(t); err == nil {
				err = copyOut(ctx, tx, t, f.version.Number, watched{f.loader, silence})
			}
		}
		return f, err
	})
	if err != nil {
		return Version{}, nil, err
	}
	book, err := f.loader.Book()
	return f.version, book, err
}

func copyOut(ctx context.Context, tx pgx.Tx, t *bookrows.Table, number int64, to io.Writer) error {
	query := fmt.Sprintf(`select %s from %s where version = %d`, strings.Join(t.Columns, ", "), nameOf(t), number)
	if t.Order != "" {
		query += " order by " + t.Order
	}
	_, err := tx.Conn().PgConn().CopyTo(ctx, to, "copy ("+query+") to stdout")
	return err
}

// A watched writer stops a timer while it works, and starts it afresh after.
type watched struct {
	io.Writer
	silence *time.Timer
}

func (w watched) Write(p []byte) (int, error) {
	w.silence.Stop()
	defer w.silence.Reset(maxSilence)
	return w.Writer.Write(p)
}
