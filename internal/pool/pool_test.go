package pool

import (
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestAddressesShowNoPassword(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://u:hunter2@h:1/db":                       "h:1/db",
		" postgresql://u:hunter2@h:1/db?pool_max_conns=3\n": "h:1/db",
		"postgres://u:hunter2%40x@h:1":                      "h:1/u",
		"postgres://h:1/db?user=u@h&password=a@hunter2":     "h:1/db",
		"host=h port=1 dbname=db password='hunter2 x'":      "h:1/db",
		"postgres://u:12/hunter2@h:1/db":                    "%-escapes",
		"postgres://u:a@hunter2@h:1/db":                     "%-escapes",
		"postgres://u:a@b/hunter2@h:1/db":                   "%-escapes",
		"postgres://u:12?hunter2@h:1/db":                    "%-escapes",
		"postgres://u:hunter2%zz@h:1/db":                    "%-escapes",
		"postgres://u:hunter2@h:port/db":                    "port",
		"mysql://u:hunter2@h:1/db":                          "postgres://",
		"host=h password='hunter2":                          "cannot be read",
	} {
		var got string
		if address, err := ParseAddress(text); err != nil {
			got = err.Error()
		} else {
			got = address.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPlain(t *testing.T) {
	if got, want := Plain("a\x1b[2J\r\n\tb\u009b\u202ec\xff é"), "a [2J b c\uFFFD é"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// With a pool of one, whoever comes next gets the very connection that a session used.
func TestSessionLeavesNothingBehindPgbouncer(t *testing.T) {
	url := testenv.Postgres(t).Bouncer(t, "default_pool_size=1").URL
	testenv.SQL(t, url, `create table t (n int); create sequence s;
		create function sly() returns int language sql as 'insert into t values (1) returning n'`)
	const state = `select pg_backend_pid(), current_setting('work_mem'), current_setting('statement_timeout'), current_setting('transaction_read_only'),
		(select count(*) from t), (select is_called from s), (select count(*) from pg_prepared_statements), (select count(*) from pg_largeobject_metadata)`
	before := testenv.SQL(t, url, state)
	address, err := ParseAddress(url)
	if err != nil {
		t.Fatal(err)
	}
	session, err := address.Connect(t.Context(), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	const readOnly, unchecked = "25006", "any"
	for sql, code := range map[string]string{
		"select set_config('work_mem', '77MB', false), set_config('default_transaction_read_only', 'on', false)": "",
		"insert into t values (1) returning n":                     readOnly,
		"with w as (insert into t values (1) returning n) table w": readOnly,
		"select sly()":        readOnly,
		"select nextval('s')": readOnly,
		"select set_config('transaction_read_only', 'off', true)": "25001",
		"commit; insert into t values (1)":                        "42601",
		"select lo_create(0)":                                     unchecked, // some versions allow it
	} {
		if _, err := session.Run(t.Context(), time.Minute, sql, nil, nil); postgres.Code(err) != code && code != unchecked {
			t.Errorf("%s: got %v, want code %q", sql, err, code)
		}
		if after := testenv.SQL(t, url, state); after != before {
			t.Errorf("%s left %s, from %s", sql, after, before)
		}
	}

	if _, err := session.Run(t.Context(), 50*time.Millisecond, "select pg_sleep(600)", nil, nil); postgres.Code(err) != "57014" && !session.IsClosed() {
		t.Errorf("a slow statement gave %v", err)
	}
	if session.IsClosed() {
		return // this machine is too busy for the server to answer within a second
	}
	if server, err := session.Server(t.Context(), time.Minute, ""); err != nil || !server.Pooled {
		t.Errorf("after a timeout: %+v, %v", server, err)
	}
}
