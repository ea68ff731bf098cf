package store

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	bolt "go.etcd.io/bbolt"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// A backup is an encrypted stream of every row, starting with the meta, which has
// the version. It is not a copy of the file, whose free pages hold erased rows.
//
//	row | bucket: 1 | key length: 2 | value length: 2 | key | value |
const (
	backupPurpose = "phones backup"
	rowHeader     = 5
)

type row struct {
	bucket     bucket
	key, value []byte
}

func (r row) appendTo(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(append(b, byte(r.bucket)), uint16(len(r.key)))
	return append(append(binary.BigEndian.AppendUint16(b, uint16(len(r.value))), r.key...), r.value...)
}

// rows yields all that the store holds.
func (t *buckets) rows(yield func(row, error) bool) {
	for b := range bucketCount {
		for k, value := range t.scan(b, nil, nil) {
			if !yield(row{b, k, value}, nil) {
				return
			}
		}
	}
}

// Backup writes the store as it is at one moment, while it stays in use.
func (s *File) Backup(w io.Writer) error { return s.writeBackup(w, s.db) }

// Backup writes a store that is not in use, and asks nothing of its ledger.
func Backup(o Options, w io.Writer) error {
	return o.withFile(func(db *bolt.DB, _ meta) error { return o.writeBackup(w, db) })
}

// withFile holds the folder, and opens the file for reading.
func (o *Options) withFile(use func(*bolt.DB, meta) error) error {
	if !o.HasFile() {
		return fmt.Errorf("there is no store in %s", o.Dir)
	}
	lock, err := o.hold()
	if err != nil {
		return err
	}
	defer lock.Close()
	db, err := openFile(o.path(), true)
	if err != nil {
		return err
	}
	defer db.Close()
	m, err := o.readMeta(db)
	if err == nil && m.Version == 0 {
		err = fmt.Errorf("the store in %s is empty", o.Dir)
	}
	if err != nil {
		return err
	}
	return use(db, m)
}

func (o *Options) writeBackup(w io.Writer, db *bolt.DB) error {
	return db.View(func(btx *bolt.Tx) error {
		return o.Keys.Encrypt(w, backupPurpose, func(w io.Writer) error {
			var b []byte
			for r, err := range (&buckets{btx: btx}).rows {
				b = r.appendTo(b[:0])
				if _, failed := w.Write(b); failed != nil || err != nil {
					return cmp.Or(err, failed)
				}
			}
			return nil
		})
	})
}

// readBackup yields rows that the loop may keep.
func readBackup(keys *keyring.Ring, from io.Reader) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		plain, err := keys.Decrypt(from, backupPurpose)
		for in := bufio.NewReader(plain); err == nil; {
			var r row
			if r, err = readRow(in); err == nil && !yield(r, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(row{}, fmt.Errorf("cannot read the backup: %w", err))
		}
	}
}

func readRow(in io.Reader) (row, error) {
	header := make([]byte, rowHeader)
	if _, err := io.ReadFull(in, header); err != nil {
		return row{}, err
	}
	keyLength := int(binary.BigEndian.Uint16(header[1:]))
	body := make([]byte, keyLength+int(binary.BigEndian.Uint16(header[3:])))
	if _, err := io.ReadFull(in, body); errors.Is(err, io.EOF) || bucket(header[0]) >= bucketCount {
		return row{}, errors.New("it is damaged, or from a later release")
	} else if err != nil {
		return row{}, err
	}
	return row{bucket(header[0]), body[:keyLength], body[keyLength:]}, nil
}

// Contents count what a store or a backup holds.
type Contents struct {
	Numbers     int `json:"numbers"` // sellers' real ones
	PoolNumbers int `json:"pool_numbers"`
	Calls       int `json:"calls"`
}

func (c *Contents) count(r row) {
	switch r.bucket {
	case sellers:
		c.Numbers++
	case leases:
		c.PoolNumbers++
	case calls:
		c.Calls++
	}
}

// Verify reads a backup to its end.
func Verify(keys *keyring.Ring, backup io.Reader) (c Contents, err error) {
	for r, fault := range readBackup(keys, backup) {
		c.count(r)
		err = cmp.Or(err, fault)
	}
	return c, err
}
