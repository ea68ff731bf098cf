package quota

import (
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(30)
	m.Run()
}

// ask returns a + for each seller that is shown, and a - for each that is refused.
func ask(q *Quota, limit int, viewer string, sellers ...int) string {
	var v Visit
	v.Begin(q, []byte(viewer))
	var verdicts []byte
	for _, seller := range sellers {
		v.Add(strconv.AppendInt(nil, int64(seller), 10))
		verdicts = append(verdicts, '+')
	}
	v.Settle(limit, func(int) bool { return true }, func(i int) { verdicts[i] = '-' })
	return string(verdicts)
}

func TestASellerIsCountedForAnHourToAnHourAndAQuarter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New()
		time.Sleep(15*time.Minute - time.Second)
		for _, step := range []struct {
			after   time.Duration
			sellers []int
			want    string
		}{
			{0, []int{1, 1, 2, 3, 2}, "+++-+"},
			{time.Hour, []int{3, 1}, "-+"},
			{time.Second, []int{3, 4, 1}, "++-"},
			{256 * quarterLength, []int{5, 6, 3}, "++-"}, // a mark's time has come round
		} {
			time.Sleep(step.after)
			if got := ask(q, 2, "viewer", step.sellers...); got != step.want {
				t.Errorf("at %v, %v gives %s, want %s", time.Now(), step.sellers, got, step.want)
			}
		}
	})
}

func TestItAgreesWithAnExactCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			const limit = 4
			q, start := New(), time.Now()
			counted := [3]map[int]time.Duration{{}, {}, {}} // by viewer and seller: the quarter
			for range 40 {
				time.Sleep(time.Duration(rapid.IntRange(0, 20).Draw(t, "minutes")) * time.Minute)
				viewer, seller := rapid.IntRange(0, 2).Draw(t, "viewer"), rapid.IntRange(0, 7).Draw(t, "seller")
				seen, now := counted[viewer], time.Since(start)/quarterLength
				for s, at := range seen {
					if now-at >= quarters {
						delete(seen, s)
					}
				}
				if _, ok := seen[seller]; !ok && len(seen) < limit {
					seen[seller] = now
				}
				_, want := seen[seller]
				if got := ask(q, limit, fmt.Sprint(viewer), seller); (got == "+") != want {
					t.Fatalf("got %s, with %v", got, seen)
				}
			}
		})
	})
}

func TestAFloodOfViewersResetsNobody(t *testing.T) {
	// All of these fall in one group, as they would among a hundred million viewers.
	var g group
	truth := map[uint32]int{}
	for viewer := range uint32(500) {
		for _, v := range []uint32{viewer + 1, viewer/10 + 1} {
			counts := g.countsOf(v, quarters)
			if counts.total() < truth[v] {
				t.Fatalf("viewer %d has seen %d, and is counted %d", v, truth[v], counts.total())
			}
			counts[0]++
			truth[v]++
		}
	}
}

func TestManyViewersSeldomCostAnHonestOneAnything(t *testing.T) {
	q := New()
	ask(q, 2, "scraper", 1, 2)
	refused := 0
	for viewer := range 200_000 {
		if ask(q, 2, strconv.Itoa(viewer), 1, 2) != "++" {
			refused++
		}
	}
	if refused > 10 { // a group overflows in about one run of thirty
		t.Errorf("%d viewers are refused", refused)
	}
	if got := ask(q, 2, "scraper", 3); got != "-" {
		t.Error("the flood has reset the scraper")
	}
}
