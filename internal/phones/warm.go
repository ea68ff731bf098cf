package phones

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// A snapshot is an encrypted stream of a hash of the settings that its entries
// depend on, with store: postgres the change that they are as new as, and then what
// the resolver saves.
const (
	snapshotPurpose = "snapshot of the phones cache"
	snapshotRoute   = "/v1/phones/cache/snapshot"
	replicaTimeout  = 2 * time.Minute
)

func snapshotPath(dir string) string { return filepath.Join(dir, "cache.snapshot") }

// keepsWarm is false if all numbers are in the embedded store, which is as quick to read.
func (s *Service) keepsWarm() bool {
	return (len(s.remotes) > 0 || s.shared != nil) && s.resolver.MaxEntries > 0
}

func (p *policy) cacheIdentity() [sha256.Size]byte {
	text := []byte(p.Region)
	for _, kind := range kinds {
		if text = append(text, '\n'); p.source(kind) != nil {
			text = append(text, p.source(kind).URL...)
		}
	}
	if p.Store != config.Embedded {
		text = append(text, "\n"+p.Store.String()...)
	}
	return sha256.Sum256(text)
}

func (s *Service) writeSnapshot(w io.Writer, p *policy) error {
	return p.keys.Encrypt(w, snapshotPurpose, func(w io.Writer) error {
		identity := p.cacheIdentity()
		if _, err := w.Write(identity[:]); err != nil {
			return err
		}
		if s.shared == nil {
			return s.resolver.Save(w)
		}
		// Whoever restores it follows the log from here, and so hears of all that changes meanwhile.
		if err := binary.Write(w, binary.LittleEndian, s.shared.Mark()); err != nil {
			return err
		}
		return s.resolver.Save(w)
	})
}

func (s *Service) readSnapshot(from io.ReadCloser, p *policy, mark *store.Mark) (entries int, _ error) {
	defer from.Close()
	plain, err := p.keys.Decrypt(from, snapshotPurpose)
	if err != nil {
		return 0, err
	}
	var identity [sha256.Size]byte
	if _, err := io.ReadFull(plain, identity[:]); err != nil {
		return 0, err
	}
	if identity != p.cacheIdentity() {
		return 0, errors.New("it is of other sources, another store or another region")
	}
	if s.shared != nil {
		if err := binary.Read(plain, binary.LittleEndian, mark); err != nil {
			return 0, err
		}
	}
	return s.resolver.Restore(plain, s.shared != nil)
}

func (s *Service) saveCache(p *policy) {
	if !s.keepsWarm() {
		return
	}
	err := durable.WriteFile(durable.OS, snapshotPath(s.dir), 0o600, func(w io.Writer) error { return s.writeSnapshot(w, p) })
	if err != nil {
		s.log.Warn("cannot save the cache, so the next start will be cold", "error", err)
	}
}

// restoreCache prefers a replica, which has heard of the drops and erasures since
// our own snapshot. Without either, the cache starts empty. It returns the place in
// the change log from which the cache must follow, if there is one.
func (s *Service) restoreCache(ctx context.Context, p *policy) (mark store.Mark) {
	// Left in place, the file would outlive the next erasure, and be read after a crash.
	defer func() {
		if err := removeSnapshot(s.dir); err != nil {
			s.log.Error("cannot remove the cache's snapshot; remove it by hand", "error", err)
		}
	}()
	if !s.keepsWarm() {
		return mark
	}
	try := func(name string, from io.ReadCloser, err error) bool {
		entries := 0
		if err == nil {
			entries, err = s.readSnapshot(from, p, &mark)
		}
		if err == nil {
			s.log.Info("restored the cache", "from", name, "entries", entries)
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.log.Warn("cannot restore the cache", "from", name, "error", err)
		}
		return err == nil
	}
	if replica := p.Cache.Replica; replica != nil {
		ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
		defer cancel()
		body, err := server{string(replica.URL), replica.Token}.call(ctx, snapshotRoute, nil)
		if try("replica", body, err) {
			return mark
		}
	}
	file, err := os.Open(snapshotPath(s.dir))
	if !try("snapshot", file, err) {
		return store.Mark{}
	}
	return mark
}

// removeSnapshot also removes what a stop that was cut short had written of one.
func removeSnapshot(dir string) error {
	if err := errors.Join(durable.Remove(durable.OS, snapshotPath(dir)), durable.RemoveTemporaries(durable.OS, dir)); err != nil {
		return fmt.Errorf("remove the cache's snapshot: %w", err)
	}
	return nil
}
