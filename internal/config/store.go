package config

import "strings"

// A Store is where a service keeps its data.
type Store uint8

// The zero Store needs no other server.
const (
	Embedded Store = iota
	Postgres
)

var storeNames = []string{Embedded: "embedded", Postgres: "postgres"}

func (s Store) String() string { return storeNames[s] }

// UnmarshalText reads "embedded" or "postgres".
func (s *Store) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(text)) {
	case "embedded":
		*s = Embedded
	case "postgres", "postgresql":
		*s = Postgres
	default:
		return Unknown("store", string(text), storeNames)
	}
	return nil
}
