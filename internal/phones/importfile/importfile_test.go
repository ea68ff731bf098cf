package importfile

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func read(t *testing.T, text string) (*File, error) {
	path := filepath.Join(t.TempDir(), "import.csv")
	testenv.WriteFile(t, path, text)
	return Read(path, Options{Region: "US", Timezone: time.FixedZone("", 3600)})
}

func TestAnIDThatASpreadsheetHasChangedIsRejected(t *testing.T) {
	for id, want := range map[string]int{
		"42": 0, "007": 0, "a.000": 0, "1.5": 0, "#42": 0, "ann@shop.example": 0,
		"42.0": 1, "10,042": 1, "1.000.042": 1, "10\u00a0042": 1, "４２": 1, "1.2e+11": 1, "1E+11": 1, "#N/A": 1, "#DIV/0!": 1, "NaN": 1,
	} {
		if f, err := read(t, "user;phone\n"+id+";2025550143\n"); err != nil || len(f.Rejected) != want || f.Rows() != 1-want {
			t.Errorf("%s gives %+v, %v", id, f, err)
		}
	}
}

func TestLeasesAreNeverTakenForRealNumbers(t *testing.T) {
	for text, part := range map[string]string{
		"user,phone,number,kind\n": "both phone",
		"user,phone,until\n":       "it has an until",
		"user,seller,phone\n":      "mean the same",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if f, err := read(t, "user,phone,kind\n1,3125550101,Tracking\n"); err != nil || f.Rows() != 0 {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestADayIsPaidForToItsEnd(t *testing.T) {
	f, err := read(t, "User,Phone,Item,Until,Kind\n1,4155550101,7,25.03.2040,Anonymous\n")
	if err != nil || f.Rows() != 1 || f.leases[0].Kind != "anonymous" || f.leases[0].Until != "2040-03-25T23:00:00Z" {
		t.Errorf("got %+v, %v", f, err)
	}
}
