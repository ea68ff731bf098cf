package event

import (
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	m.Run()
}
