package app

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/gateway/graphql"
)

// GraphQL reads the schema of one of a config file's routes, as the gateway would.
func GraphQL(configFile, route string) (*graphql.Endpoint, error) {
	s, err := loadSettings(configFile, catalogue)
	if err != nil {
		return nil, err
	}
	if s.Gateway == nil {
		return nil, fmt.Errorf("%s has no gateway section", configFile)
	}
	return s.Gateway.GraphQL(route)
}
