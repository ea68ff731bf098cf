// Package quota caps the distinct sellers that one viewer sees in an hour, in
// fixed memory.
//
// It errs only towards refusing. A viewer's count is never below the truth,
// however many other viewers come. Counts run high for a few viewers from 200,000
// in an hour, for about one in a hundred at a million, and for more past four
// million pairs of viewer and seller.
package quota

import (
	"hash/maphash"
	"math"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/prefetch"
)

// Max is the highest limit.
const Max = math.MaxUint16

const (
	// Time goes by quarter hours. With the one under way, five cover an hour, so
	// a seller is counted for 60 to 75 minutes.
	quarterLength = 15 * time.Minute
	quarters      = 5

	shards         = 64
	groupsPerShard = 4096    // 32 MiB in all
	setsPerShard   = 1 << 14 // and as much again
)

// A Quota is safe for concurrent use. It takes 64 MiB.
type Quota struct {
	seed   maphash.Seed
	start  time.Time
	shards *[shards]shard
}

// A shard has all that is known of some of the viewers.
type shard struct {
	groups [groupsPerShard]group
	seen   [setsPerShard]markSet
	mu     sync.Mutex
	swept  quarter
	_      [116]byte // so that groups and sets do not straddle cache lines
}

// A quarter counts quarter hours from the start. The first is numbered so that
// zeroed memory is long past.
type quarter uint32

// New returns a quota that nobody has used.
func New() *Quota {
	q := &Quota{maphash.MakeSeed(), time.Now(), new([shards]shard)}
	prefetch.UseHugePages(q.shards)
	return q
}

// A Visit is one viewer's request. The zero Visit is ready; reuse one to avoid allocating.
type Visit struct {
	quota  *Quota
	shard  *shard
	viewer uint64
	pairs  []uint64
}

// Begin starts a visit.
func (v *Visit) Begin(q *Quota, viewer []byte) {
	v.quota, v.viewer, v.pairs = q, maphash.Bytes(q.seed, viewer), v.pairs[:0]
	v.shard = &q.shards[v.viewer%shards]
	prefetch.Value(v.group())
}

func (v *Visit) group() *group { return &v.shard.groups[v.viewer/shards%groupsPerShard] }

// Add lists a seller that the viewer may be shown, and has its memory fetched.
// Other work between this and Settle hides the wait.
func (v *Visit) Add(seller []byte) {
	pair := (maphash.Bytes(v.quota.seed, seller) ^ v.viewer*3) * 0x9e3779b97f4a7c15
	v.pairs = append(v.pairs, pair)
	prefetch.Value(v.shard.setOf(pair))
}

// Settle counts, in order, each seller that was added and for which shown is true,
// and calls refuse for those past the limit. A seller seen within the hour is free.
// It returns the viewer's count if that has grown, and else 0.
func (v *Visit) Settle(limit int, shown func(i int) bool, refuse func(i int)) (grownTo int) {
	s := v.shard
	s.mu.Lock()
	defer s.mu.Unlock()
	now := quarter(time.Since(v.quota.start)/quarterLength) + quarters
	s.sweep(now)

	counts := v.group().countsOf(uint32(v.viewer>>32), now)
	left := limit - counts.total()
	for i, pair := range v.pairs {
		switch set := s.setOf(pair); {
		case !shown(i) || set.has(pair, now):
		case left <= 0:
			refuse(i)
		default:
			set.add(pair, now)
			counts[now%quarters]++
			left--
			grownTo = limit - left
		}
	}
	return grownTo
}
