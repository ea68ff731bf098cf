package check

import "github.com/evenkeel-go/evenkeel/internal/pool"

// Facts are what the servers said. A part that could not be read is nil.
type Facts struct {
	Server   *pool.Server `json:"postgres"`
	Activity *Activity    `json:"activity"`
	Storage  *Storage     `json:"storage"`
	Bouncer  *Bouncer     `json:"pgbouncer"`

	serverErr, activityErr, storageErr, consoleErr error
}

// pooled reports whether the service is taken to connect through a pooler.
func (f *Facts) pooled() bool { return f.Bouncer != nil || f.consoleErr != nil }

// Activity is what the sessions of the whole server are doing.
type Activity struct {
	Idle    []Session `json:"idle_in_transaction"` // the longest first
	Blocked []Session `json:"waiting_for_locks"`   // likewise
	Hidden  int       `json:"hidden_sessions"`     // whose state this role may not see
	// IdleTimeout is idle_in_transaction_session_timeout, which is "0" for none.
	IdleTimeout string `json:"idle_in_transaction_session_timeout"`
}

// A Session is a row of pg_stat_activity.
type Session struct {
	PID         int     `json:"pid"`
	Role        string  `json:"role"`
	Database    string  `json:"database"`
	Application string  `json:"application"`
	Client      string  `json:"client"`
	Seconds     float64 `json:"seconds"` // idle, or waiting
	Transaction float64 `json:"transaction_seconds"`
	Query       string  `json:"query"`
	BlockedBy   []int   `json:"blocked_by,omitempty"`
}

// Storage is the size of one database, and of the memory that it has.
type Storage struct {
	Tables         int64      `json:"table_bytes"`
	Indexes        int64      `json:"index_bytes"`
	Largest        []Relation `json:"largest"`
	SharedBuffers  int64      `json:"shared_buffers_bytes"`
	EffectiveCache int64      `json:"effective_cache_size_bytes"`
	CacheIsDefault bool       `json:"effective_cache_size_is_default"`
	Hits           int64      `json:"blocks_hit"`
	Reads          int64      `json:"blocks_read"`
}

// A Relation is a table or an index.
type Relation struct {
	Name  string `json:"name"`
	Index bool   `json:"index"`
	Bytes int64  `json:"bytes"`
}

// A Bouncer is one pgbouncer process, as the service meets it.
type Bouncer struct {
	Version string `json:"version"`
	Pool    Pool   `json:"pool"` // the service's
	// Assumed says that no entry leads to the database, so that Pool has the defaults.
	Assumed bool `json:"pool_is_assumed"`
	// Others lead to the same server.
	Others       []Pool       `json:"other_pools"`
	ClientLimits []pool.Limit `json:"client_limits"`
	Waits        Waits        `json:"waits"`
}

// A Pool is pgbouncer's connections to one database as one user. A size or a limit
// of 0 is no limit, but see [Bouncer.isShut].
type Pool struct {
	Database      string `json:"database"`
	User          string `json:"user"`
	Mode          string `json:"mode"`
	Size          int    `json:"size"`
	SizeSetting   string `json:"size_setting"` // which one gave it
	Reserve       int    `json:"reserve"`
	DatabaseLimit int    `json:"max_db_connections"`
	UserLimit     int    `json:"max_user_connections"`
	Clients       int    `json:"clients"`
	Servers       int    `json:"servers"`
	Paused        bool   `json:"paused"`
	Disabled      bool   `json:"disabled"`
}

// Waits are those of the clients of the service's database, as any user.
type Waits struct {
	Looks          int     `json:"looks"`
	LooksWithQueue int     `json:"looks_with_a_queue"`
	MostWaiting    int     `json:"most_waiting"`
	LongestSeconds float64 `json:"longest_seconds"`
	Watched        Traffic `json:"while_watching"`
	Ever           Traffic `json:"since_start"`
	// Elsewhere names the pools of other databases that had a queue.
	Elsewhere []string `json:"other_pools_with_a_queue,omitempty"`
}

// Traffic adds up some transactions.
type Traffic struct {
	Transactions int64   `json:"transactions"`
	WaitSeconds  float64 `json:"wait_seconds"`
	WorkSeconds  float64 `json:"work_seconds"`
}
