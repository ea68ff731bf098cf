package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// version is that of the buckets below, and of the ledger's entries.
const version = 1

// A bucket is a table of the file.
type bucket uint8

const (
	metas   bucket = iota // "meta" → meta, as JSON
	sellers               // user, label → the real number, sealed
	leases                // number → its latest Lease, as JSON
	queues                // kind, until, number → whether it was released
	byUser                // user, kind, number
	byItem                // item, number
	calls                 // user, day, call ID → a Call, as JSON, sealed
	bucketCount
)

var bucketNames = [bucketCount]string{"meta", "sellers", "leases", "queues", "by_user", "by_item", "calls"}

// lastWord returns the number that a key ends with.
func lastWord(k []byte) uint64 { return binary.BigEndian.Uint64(k[len(k)-8:]) }

// meta is all zero for a store that is new.
type meta struct {
	Version  int          `json:"version"`
	Keys     []keyring.ID `json:"keys"` // all that any value is sealed with
	Clock    Millis       `json:"clock"`
	Ledger   journal.ID   `json:"ledger"`
	Position uint64       `json:"position"` // of the last entry that the store has
}

var metaKey = key("meta")

// readMeta refuses a store that this release, or these keys, cannot read.
func (o *Options) readMeta(db *bolt.DB) (m meta, _ error) {
	err := db.View(func(btx *bolt.Tx) error {
		t := &buckets{btx: btx}
		t.getJSON(metas, metaKey, &m)
		return t.err
	})
	return m, cmp.Or(err, o.checkMeta(m))
}

func (o *Options) checkMeta(m meta) error {
	if m.Version > version {
		return fmt.Errorf("the store in %s has version %d, and this release reads %d; use the release that wrote it", o.Dir, m.Version, version)
	}
	for _, id := range m.Keys {
		if err := o.Keys.Require(id); err != nil {
			return fmt.Errorf("cannot read the store in %s: %w", o.Dir, err)
		}
	}
	return nil
}

// buckets are the file's tables, in one transaction.
type buckets struct {
	fault
	btx  *bolt.Tx
	keys *keyring.Ring
	open [bucketCount]*bolt.Bucket
	meta meta

	linesSet int
}

// begin is for a transaction that writes.
func (t *buckets) begin() error {
	for b, name := range bucketNames {
		var err error
		t.open[b], err = t.btx.CreateBucketIfNotExists([]byte(name))
		t.fail(err)
	}
	t.getJSON(metas, metaKey, &t.meta)
	return t.err
}

func (t *buckets) writeMeta(now Millis, ledger journal.ID) {
	t.meta.Version, t.meta.Clock, t.meta.Ledger = version, now, ledger
	if !slices.Contains(t.meta.Keys, t.keys.Newest()) {
		t.meta.Keys = append(t.meta.Keys, t.keys.Newest())
	}
	t.put(metas, metaKey, marshal(t.meta))
}

// bucket is nil only in a store that is new.
func (t *buckets) bucket(b bucket) *bolt.Bucket {
	if t.open[b] == nil {
		t.open[b] = t.btx.Bucket([]byte(bucketNames[b]))
	}
	return t.open[b]
}

func (t *buckets) put(b bucket, k key, value []byte) { t.fail(t.bucket(b).Put(k, value)) }
func (t *buckets) delete(b bucket, k key)            { t.fail(t.bucket(b).Delete(k)) }

func (t *buckets) getJSON(b bucket, k key, v any) {
	if t.bucket(b) == nil {
		return
	}
	text := t.bucket(b).Get(k)
	if text != nil && json.Unmarshal(text, v) != nil {
		t.fail(fmt.Errorf("a record in the store's %s is damaged; restore a backup", bucketNames[b]))
	}
}

// scan yields the records whose keys start with prefix, from the one that goes on
// with from. The loop must not change the bucket.
func (t *buckets) scan(b bucket, prefix, from key) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, value []byte) bool) {
		cursor := t.bucket(b).Cursor()
		for k, value := cursor.Seek(slices.Concat(prefix, from)); k != nil && bytes.HasPrefix(k, prefix); k, value = cursor.Next() {
			if !yield(k, value) {
				return
			}
		}
	}
}

func (t *buckets) deleteAll(b bucket, prefix key) {
	var doomed []key
	for k := range t.scan(b, prefix, nil) {
		doomed = append(doomed, bytes.Clone(k))
	}
	for _, k := range doomed {
		t.delete(b, k)
	}
}
