package httpcache

import (
	"crypto/sha256"
	"hash/maphash"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// A Key names a URL as clients know it.
type Key struct {
	Host   string
	Target string
	Site   string // all else that a back end may have put in its links, such as the scheme
	// Variant parts the replies of one URL as Vary would, so a change drops them all.
	// Of a Site's requests, either all have one or none does.
	Variant string
}

func (k Key) String() string { return "u" + k.Site + "\n" + strings.ToLower(k.Host) + k.Target }

// A place is where the reply to a request is kept.
type place struct {
	url   string // the key of its URL's record
	key   string // of its own: the same, unless replies vary
	topic string // what those who may share a call have in common, besides their Variant
	entry *entry // what is there for the request to use, or nil
}

// An era counts the changes to the URLs that hash to it. A reply is stored only in
// the era in which it was asked for, so it cannot undo a change that overtook it.
type era struct {
	sync.Mutex
	number atomic.Uint64
}

func (c *Cache) eraOf(url string) *era {
	return &c.eras[maphash.String(c.seed, url)%uint64(len(c.eras))]
}

func (c *Cache) find(r *Request) place {
	p := place{url: r.Key.String()}
	p.key, p.topic = p.url, p.url
	record, _ := c.store.Get(nil, p.url)
	if index, ok := openRecord(record, kindIndex, r.Route); ok {
		if p.key = variantKey(index, r); len(index) > wordSize { // it names fields
			p.topic = p.key
		}
		record, _ = c.store.Get(nil, p.key)
	}
	// What a guest was sent may be wrong for someone who is signed in.
	if e := entryIn(record, r.Route); e != nil && (e.public || !r.Personal) {
		p.entry = e
	}
	return p
}

func variantKey(index []byte, r *Request) string {
	nonce, vary := index[:wordSize], string(index[wordSize:])
	digest := sha256.Sum256([]byte(variantOf(vary, r.Header) + r.Key.Variant))
	return "v" + string(nonce) + string(digest[:])
}

// keep stores an entry, unless its URL has changed since the era given.
func (c *Cache) keep(r *Request, url string, since uint64, e *entry) {
	beyond := max(e.ifError, e.refreshing)
	if hasValidator(e.header) {
		beyond = max(beyond, validatorTime)
	}
	record, key, ttl := e.record(r.Route), url, beyond-e.staleness(c.now())

	era := c.eraOf(url)
	era.Lock()
	defer era.Unlock()
	if era.number.Load() != since {
		return
	}
	if vary := varyOf(e.header); vary != "" || r.Key.Variant != "" {
		old, _ := c.store.Get(nil, url)
		index, ok := openRecord(old, kindIndex, r.Route)
		if !ok || string(index[wordSize:]) != vary {
			fresh := append(appendWords([]byte{kindIndex}, int64(r.Route.ID), rand.Int64()), vary...)
			index, _ = openRecord(fresh, kindIndex, r.Route)
			_ = c.store.Set(url, fresh)
		}
		key = variantKey(index, r)
	}
	_ = c.store.SetWithTTL(key, record, ttl) // one that is too large is only fetched again
}

// Invalidate forgets what a request that is not safe has changed, if it succeeded:
// its own URL, and those on the same host that its reply points to (RFC 9111, section 4.4).
func (c *Cache) Invalidate(key Key, reply *message.Reply) {
	if reply.Status >= 400 {
		return
	}
	c.forget(key.String())
	for _, name := range [...]string{"Location", "Content-Location"} {
		if !reply.Header.Has(name) {
			continue
		}
		base, err := url.ParseRequestURI(key.Target)
		if err != nil {
			return
		}
		if u, err := base.Parse(reply.Header.Get(name)); err == nil && (u.Host == "" || strings.EqualFold(u.Host, key.Host)) {
			c.forget(Key{Host: key.Host, Target: u.RequestURI(), Site: key.Site}.String())
		}
	}
}

func (c *Cache) forget(url string) {
	era := c.eraOf(url)
	era.Lock()
	defer era.Unlock()
	era.number.Add(1)
	c.store.Delete(url)
}

// A mark is what the last call for a place showed.
type mark byte

const (
	unmarked    mark = iota
	unshareable      // so there is no use in waiting for another's call
	failing          // so a stale reply is served without asking
)

// lane keeps guests apart from those who are signed in, whose replies are less often shareable.
func lane(r *Request, p place) string {
	if r.Personal {
		return "p" + p.topic + r.Key.Variant
	}
	return "g" + p.topic + r.Key.Variant
}

func (c *Cache) markOf(lane string) mark {
	if value, ok := c.store.Get(make([]byte, 0, 1), lane); ok {
		return mark(value[0])
	}
	return unmarked
}

func (c *Cache) setMark(lane string, m mark, ttl time.Duration) {
	_ = c.store.SetWithTTL(lane, []byte{byte(m)}, ttl) // it only saves time
}
