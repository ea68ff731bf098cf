package app

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// postgresSettings is the section "postgres", as docs/postgres.md describes it.
type postgresSettings struct {
	URL      config.Secret `yaml:"url"`
	PoolSize *int          `yaml:"pool_size"`
}

// Validate says in the file's terms what the pool would refuse.
func (s *postgresSettings) Validate() error {
	var errs []error
	if err := postgres.CheckURL(s.URL.Reveal()); err != nil {
		errs = append(errs, fmt.Errorf("url: %w", err))
	}
	if size := s.PoolSize; size != nil && (*size < postgres.MinSize || *size > postgres.MaxSize) {
		errs = append(errs, fmt.Errorf("pool_size must be from %d to %d", postgres.MinSize, postgres.MaxSize))
	}
	return errors.Join(errs...)
}

// poolOptions are zero if there is no database.
func (s *settings) poolOptions() (opts postgres.Options) {
	if s.Postgres != nil {
		opts.URL = s.Postgres.URL.Reveal()
		if s.Postgres.PoolSize != nil {
			opts.Size = *s.Postgres.PoolSize
		}
	}
	return opts
}

// openPool returns nil if there is no database. It makes no connection.
func (s *settings) openPool(log *slog.Logger) (*postgres.Pool, error) {
	if s.Postgres == nil {
		return nil, nil
	}
	opts := s.poolOptions()
	opts.Log = log
	return postgres.Open(opts)
}
