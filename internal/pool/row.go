package pool

import (
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Row holds [Plain] text by the name of its column, since versions differ in their
// columns. A NULL is empty, as is a column that this version lacks.
type Row map[string]string

func rowOf(r *pgconn.ResultReader) Row {
	row := Row{}
	for i, value := range r.Values() {
		row[r.FieldDescriptions()[i].Name] = Plain(string(value))
	}
	return row
}

// Int returns a whole number, or 0 for none.
func (r Row) Int(column string) int { return int(r.Int64(column)) }

// Int64 is [Row.Int] for sizes and counters.
func (r Row) Int64(column string) int64 {
	n, _ := strconv.ParseInt(r[column], 10, 64)
	return n
}

// Float returns a number, or 0 for none.
func (r Row) Float(column string) float64 {
	f, _ := strconv.ParseFloat(r[column], 64)
	return f
}

// Bool reads PostgreSQL's truth, and pgbouncer's.
func (r Row) Bool(column string) bool { return r[column] == "t" || r[column] == "1" }
