package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
)

// addSellers imports the sellers, each with a listing of the same ID. One in three
// has tracking on, and one in three an anonymous number. All numbers are in
// 555-0100 to 555-0199, which are kept for fiction.
func addSellers(ctx context.Context, configFile string, log io.Writer) error {
	site, err := app.PhonesSite(configFile, log)
	if err != nil {
		return err
	}
	if _, err := keyring.Generate(string(site.KeyFile)); err != nil {
		return err
	}
	numbers, leases := []byte("user,phone\n"), []byte("kind,number,user,item,until\n")
	nextMonth := time.Now().AddDate(0, 1, 0).Format(time.DateOnly)
	for id := 1; id <= sellers; id++ {
		numbers = fmt.Appendf(numbers, "%d,(202) 555-01%02[1]d\n", id)
		switch id % 3 {
		case 1:
			leases = fmt.Appendf(leases, "tracking,(312) 555-01%02d,%[1]d,,\n", id)
		case 2:
			leases = fmt.Appendf(leases, "anonymous,(415) 555-01%02d,%[1]d,%[1]d,%s\n", id, nextMonth)
		}
	}

	path := filepath.Join(filepath.Dir(configFile), "import.csv")
	for _, table := range [][]byte{numbers, leases} {
		if err := os.WriteFile(path, table, 0o600); err != nil {
			return err
		}
		if report, err := site.Import(ctx, path, ""); err != nil {
			return err
		} else if len(report.Rejected) > 0 {
			return fmt.Errorf("the demo's %s were rejected: %v", report.Of, report.Rejected)
		}
	}
	return nil
}
