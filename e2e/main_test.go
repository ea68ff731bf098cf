// Package e2e tests the built binary, as its users run it.
package e2e

import (
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
