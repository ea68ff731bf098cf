package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

const (
	keysLifetime  = 5 * time.Minute
	fetchInterval = 5 * time.Second // on average, whatever clients send
	fetchBurst    = 2
	fetchTimeout  = 5 * time.Second
	maxKeysSize   = 1 << 20
)

var errNoKeys = &access.Problem{Status: http.StatusServiceUnavailable, Detail: "the keys that tokens are checked with could not be fetched", RetryAfter: fetchInterval}

// A keySet is the keys at a JWKS URL. It fetches them on first use, when they are
// old, and when a token names one that it lacks; and it keeps those that it has
// for as long as the server fails.
type keySet struct {
	url     config.URL
	log     *slog.Logger
	client  *http.Client
	current atomic.Pointer[fetchedKeys]

	mu       sync.Mutex
	permits  *rate.Limiter
	fetching chan struct{} // closed when the latest fetch has ended
}

type fetchedKeys struct {
	keyfunc.Keyfunc
	at time.Time
}

func newKeySet(url config.URL, log *slog.Logger) *keySet {
	k := &keySet{url: url, log: log, permits: rate.NewLimiter(rate.Every(fetchInterval), fetchBurst), fetching: make(chan struct{})}
	k.client = &http.Client{Timeout: fetchTimeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}}
	close(k.fetching)
	return k
}

func (k *keySet) find(ctx context.Context, token *jwt.Token) (any, error) {
	if keys := k.current.Load(); keys != nil {
		if time.Since(keys.at) > keysLifetime {
			k.refresh()
		}
		if key, err := keys.KeyfuncCtx(ctx)(token); !errors.Is(err, jwkset.ErrKeyNotFound) {
			return key, err
		}
	}
	select {
	case <-k.refresh():
	case <-ctx.Done():
	}
	if keys := k.current.Load(); keys != nil {
		return keys.KeyfuncCtx(ctx)(token)
	}
	return nil, errNoKeys
}

// refresh starts a fetch, if none is under way and one is permitted.
func (k *keySet) refresh() (done <-chan struct{}) {
	k.mu.Lock()
	defer k.mu.Unlock()
	select {
	case <-k.fetching:
	default:
		return k.fetching
	}
	if k.permits.Allow() {
		fetching := make(chan struct{})
		k.fetching = fetching
		go func() {
			defer close(fetching)
			if keys, err := k.fetch(); err != nil {
				k.log.Warn("cannot fetch jwt.jwks", "error", err)
			} else {
				k.current.Store(&fetchedKeys{keys, time.Now()})
			}
		}()
	}
	return k.fetching
}

func (k *keySet) fetch() (keyfunc.Keyfunc, error) {
	resp, err := k.client.Get(string(k.url))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answers %d", resp.StatusCode)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxKeysSize)).Decode(&set); err != nil || set.Keys == nil {
		return nil, errors.Join(errors.New("the reply is not a key set of up to 1 MiB"), err)
	}
	storage := jwkset.NewMemoryStorage()
	for _, raw := range set.Keys {
		// A key of an unknown kind is passed over (RFC 7517, section 5), and so is a
		// shared secret, which anyone could have fetched.
		key, err := jwkset.NewJWKFromRawJSON(raw, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
		if err == nil && key.Marshal().KTY != jwkset.KtyOct && key.Marshal().USE != jwkset.UseEnc {
			_ = storage.KeyWrite(context.Background(), key) // in memory, it cannot fail
		}
	}
	return keyfunc.New(keyfunc.Options{Storage: storage})
}
