package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// rows are the tables in PostgreSQL, for one transaction. They remember what they
// have read and hold back what is written, so that thousands of records take a few
// statements. That is sound because no other write runs meanwhile.
type rows struct {
	fault
	ctx  context.Context
	db   *postgres.Pool // in a view
	tx   pgx.Tx         // in an update
	keys *keyring.Ring

	lines   map[string]map[string][]byte // by user and label
	leases  map[number.Number]Lease
	indexes [indexCount]map[string]*listed

	newLines  map[[2]string]number.Number
	newLeases map[number.Number]bool
	queued    pgx.Batch

	changedEverything, prune bool
}

func newRows(ctx context.Context, db *postgres.Pool, tx pgx.Tx, keys *keyring.Ring) *rows {
	return &rows{
		ctx: ctx, db: db, tx: tx, keys: keys,
		lines: map[string]map[string][]byte{}, leases: map[number.Number]Lease{}, indexes: [indexCount]map[string]*listed{{}, {}, {}},
		newLines: map[[2]string]number.Number{}, newLeases: map[number.Number]bool{},
	}
}

// query sees all that the transaction has written.
func query[T any](r *rows, scan pgx.RowToFunc[T], sql string, args ...any) (found []T) {
	if r.flush(); r.err != nil {
		return nil
	}
	var err error
	if r.tx == nil {
		found, err = postgres.Query(r.ctx, r.db, scan, sql, args...)
	} else {
		result, _ := r.tx.Query(r.ctx, sql, args...) // its error comes with the rows
		found, err = pgx.CollectRows(result, scan)
	}
	r.fail(err)
	return found
}

func (r *rows) flush() {
	if r.queueWrites(); r.queued.Len() > 0 && r.err == nil {
		r.fail(r.tx.SendBatch(r.ctx, &r.queued).Close())
	}
	r.queued = pgx.Batch{}
}

func (r *rows) queueWrites() {
	if len(r.newLines) > 0 {
		var values [][]any
		for id, phone := range r.newLines {
			values = append(values, lineValues(r.keys, Line{id[0], id[1], phone}))
		}
		r.queued.Queue(upsertLines, columnsOf(values)...)
	}
	if len(r.newLeases) > 0 {
		var values [][]any
		for n := range r.newLeases {
			values = append(values, leaseValues(r.leases[n]))
		}
		r.queued.Queue(upsertLeases, columnsOf(values)...)
	}
	clear(r.newLines)
	clear(r.newLeases)
}

func (r *rows) queue(sql string, args ...any) {
	r.queueWrites()
	r.queued.Queue(sql, args...)
}

func (r *rows) expect(n needs) {
	r.readNumbers(n.numbers...)
	r.readLines(n.lines...)
	r.readIndex(trackingBySeller, n.tracking...)
	r.readIndex(anonymousByItem, n.items...)
}
