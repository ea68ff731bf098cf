package lookup

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A fake gives every key the same answer.
type fake struct {
	mu     sync.Mutex
	answer Answer
	err    error
	delay  time.Duration
	calls  int
}

func (f *fake) Fetch(_ context.Context, keys []Key) (answers []Answer, _ error) {
	f.mu.Lock()
	answer, err := f.answer, f.err
	f.calls++
	f.mu.Unlock()
	time.Sleep(f.delay)
	for range keys {
		answers = append(answers, answer)
	}
	return answers, err
}

func (f *fake) set(n number.Number) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answer = Answer{Number: n}
}

const aNumber, another = number.Number(12025550101), number.Number(12025550102)

type rig struct {
	*Resolver
	fakes [Real + 1]fake
}

func newRig(t *testing.T, o Options) *rig {
	r := new(rig)
	o.Region, o.MaxEntries, o.TTL, o.Log = "US", 1000, 15*time.Minute, slog.New(slog.DiscardHandler)
	for kind := Tracking; kind <= Real; kind++ {
		o.Sources[kind] = &r.fakes[kind]
	}
	var err error
	if r.Resolver, err = New(o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) resolve(user, label string, mayBeAnonymous bool) Item {
	b := Batch{Items: []Item{{ID: []byte("item"), User: []byte(user), Label: []byte(label), MayBeAnonymous: mayBeAnonymous}}}
	r.Resolve(context.Background(), &b)
	return b.Items[0]
}

func (r *rig) expect(t *testing.T, want Outcome) {
	t.Helper()
	if got := r.resolve("seller", "", true).Outcome; got != want {
		t.Errorf("at %v the outcome is %v, want %v", time.Now().Format(time.TimeOnly), got, want)
	}
}

// plainRule is the rule in the manual's words. Each source "has" a number, has
// "none", is "down", or has one that is "faulty".
func plainRule(roster string, says [Real + 1]string, mayBeAnonymous bool) Outcome {
	switch roster {
	case "silent":
		return Unavailable
	case "unlisted":
		says[Tracking] = "none"
	case "listed":
		if says[Tracking] == "none" {
			return Unavailable
		}
	}
	if !mayBeAnonymous {
		says[Anonymous] = "none"
	}
	for kind := Tracking; kind <= Real; kind++ {
		if says[kind] == "has" {
			return Outcome(kind)
		} else if says[kind] != "none" {
			return Unavailable
		}
	}
	return NoPhone
}

func TestEveryCaseOfTheRule(t *testing.T) {
	states := []string{"has", "none", "down", "faulty"}
	for i := range 4 * 4 * 4 * 4 * 2 {
		roster, mayBeAnonymous := []string{"absent", "silent", "unlisted", "listed"}[i>>6&3], i>>8 == 1
		says := [Real + 1]string{"", states[i&3], states[i>>2&3], states[i>>4&3]}
		var o Options
		if roster != "absent" {
			o.Roster = NewFeedRoster()
			if o.Roster.Set("seller", roster == "listed"); roster != "silent" {
				o.Roster.Confirm(time.Now())
			}
		}
		r := newRig(t, o)
		for kind := Tracking; kind <= Real; kind++ {
			r.fakes[kind].answer = map[string]Answer{"has": {Number: aNumber + number.Number(kind)}, "faulty": {Faulty: true}}[says[kind]]
			r.fakes[kind].err = map[string]error{"down": errors.New("down")}[says[kind]]
		}
		for _, cache := range []string{"cold", "warm"} {
			got, want := r.resolve("seller", "", mayBeAnonymous), plainRule(roster, says, mayBeAnonymous)
			if got.Outcome != want || want.IsShown() && got.Phone.Number != aNumber+number.Number(want) {
				t.Errorf("%s, roster %s, sources %q, anonymous %t: got %v, want %v", cache, roster, says[1:], mayBeAnonymous, got.Outcome, want)
			}
		}
		if !mayBeAnonymous && r.fakes[Anonymous].calls > 0 || roster == "unlisted" && r.fakes[Tracking].calls > 0 {
			t.Errorf("roster %s, anonymous %t: a source was called for nothing", roster, mayBeAnonymous)
		}
	}
}

func TestHowLongAnswersAreKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Roster: NewRoster()})
		r.fakes[Real].set(aNumber)
		r.fakes[Anonymous].delay = time.Second
		r.expect(t, Outcome(Real))

		// An absence is counted from the asking, and is never served stale.
		r.fakes[Anonymous].err = errors.New("down")
		time.Sleep(3 * time.Second)
		r.expect(t, Outcome(Real))
		time.Sleep(time.Second)
		r.expect(t, Unavailable)

		r.fakes[Anonymous] = fake{answer: Answer{Number: another, Until: time.Now().Add(time.Minute)}}
		r.expect(t, Outcome(Anonymous))
		r.fakes[Anonymous].set(0)
		time.Sleep(50 * time.Second)
		r.expect(t, Outcome(Anonymous))
		time.Sleep(10 * time.Second)
		r.expect(t, Outcome(Real))

		r.fakes[Real].set(0)
		time.Sleep(12 * time.Minute)
		r.expect(t, Outcome(Real))
		time.Sleep(2 * time.Minute)
		r.expect(t, NoPhone)
	})
}

func TestAnUnconfirmedRosterFailsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Roster: NewFeedRoster()})
		r.fakes[Real].set(aNumber)
		r.Roster.Confirm(time.Now())
		time.Sleep(30 * time.Second)
		r.expect(t, Outcome(Real))
		time.Sleep(time.Millisecond)
		r.expect(t, Unavailable)
		if phone, _ := r.RealNumber(t.Context(), "seller", ""); phone.Number != aNumber {
			t.Error("calls cannot be forwarded meanwhile")
		}
	})
}

func TestSourcesAreAskedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(t, Options{}), time.Now()
		for kind := range r.fakes {
			r.fakes[kind].delay = time.Second
		}
		if r.expect(t, NoPhone); time.Since(start) != time.Second {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}

func TestADropWinsOverAFetchUnderWay(t *testing.T) {
	for _, label := range []string{"", "work"} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, Options{Roster: NewRoster()})
			r.fakes[Real] = fake{answer: Answer{Number: aNumber}, delay: time.Second}
			go r.resolve("seller", label, false)
			synctest.Wait()
			r.fakes[Real].set(another)
			r.DropSeller("seller")
			for range 2 {
				if got := r.resolve("seller", label, false).Phone.Number; got != another {
					t.Errorf("with the label %q, got %v", label, got)
				}
			}
		})
	}
}

func TestIDsThatAreAlikeStayApart(t *testing.T) {
	r, long := newRig(t, Options{Roster: NewRoster()}), strings.Repeat("x", MaxID-1)
	sellers := [][2]string{{"a", ""}, {"a", "b"}, {"ab", ""}, {"a", "bc"}, {"ab", "c"}, {long[:15], ""}, {long[:16], ""}, {long + "1", long + "1"}, {long + "1", long + "2"}}
	for round := range 2 {
		for i, s := range sellers {
			r.fakes[Real].set(aNumber + number.Number(i+100*round))
			if got := r.resolve(s[0], s[1], false).Phone.Number; got != aNumber+number.Number(i) {
				t.Errorf("%q shows %v", s, got)
			}
		}
	}
}
