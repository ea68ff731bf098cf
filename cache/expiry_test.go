package cache

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestExpiryIsNeverLateAndUnderAMillisecondEarly(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		r := seeded(1)
		for range 500 {
			ttl := time.Millisecond + time.Duration(r.Int64N(1<<r.IntN(48)))
			c.setFor(1, 1, ttl)
			time.Sleep(ttl - time.Millisecond)
			wantValue(t, c, 1, 1)
			time.Sleep(time.Millisecond)
			wantValue(t, c, 1, 0)
			wantContents(t, c, nil)
			equal(t, "Len", c.Len(), 0)
		}
		equal(t, "expirations", c.Stats().Expirations, 500)
	})
}

func TestSetRenewsTheTTLAndGetDoesNot(t *testing.T) {
	inBubble(t, Options{TTL: time.Minute}, func(t *testing.T, c subject) {
		fill(c, 3)
		c.setFor(2, 3, Forever)
		time.Sleep(59 * time.Second)
		c.set(0, 1)
		wantValue(t, c, 1, 2)
		time.Sleep(59 * time.Second)
		wantContents(t, c, map[int]stamp{0: 1, 2: 3})
		time.Sleep(30 * 365 * 24 * time.Hour)
		wantContents(t, c, map[int]stamp{2: 3})
	})
}

func TestATTLOfZeroOrLessDeletes(t *testing.T) {
	inBubble(t, Options{StaleFor: time.Hour}, func(t *testing.T, c subject) {
		fill(c, 2)
		c.setFor(0, 9, 0)
		c.setFor(1, 9, -Forever)
		equal(t, "Len", c.Len(), 0)
	})
}

func TestJitterSpreadsExpiryAndOnlyShortens(t *testing.T) {
	inBubble(t, Options{TTL: 100 * time.Second, Jitter: 0.2}, func(t *testing.T, c subject) {
		fill(c, 2000)
		time.Sleep(80*time.Second - time.Millisecond)
		equal(t, "Len before the first may expire", c.Len(), 2000)
		for _, want := range []int{1500, 1000, 500} {
			if time.Sleep(5 * time.Second); c.Len() < want-150 || c.Len() > want+150 {
				t.Errorf("%d entries are left, want about %d", c.Len(), want)
			}
		}
		time.Sleep(5*time.Second + time.Millisecond)
		equal(t, "Len at the TTL", c.Len(), 0)
	})
}

// Len would remove the expired entries, so these two tests do not call it.
func TestExpiredEntriesGoBeforeLiveOnes(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		const lasting = 2000
		want := fill(c, lasting)
		for round := 1; round <= 8; round++ {
			for i := range 100 {
				c.setFor(round*lasting+i, sized(1, 1500), time.Second)
			}
			time.Sleep(time.Second)
		}
		equal(t, "evictions", c.Stats().Evictions, 0)
		wantContents(t, c, want)
	})
}

func TestExpiredEntriesLeaveTheirRoom(t *testing.T) {
	for _, entries := range []int{10, 100, 1000, 9000} {
		synctest.Test(t, func(t *testing.T) {
			c := mustNew[int, int](t, Options{MaxEntries: entries})
			live := entries * 88 / 100
			for key := range live * 8 / 10 {
				c.Set(-1-key, 0)
			}
			for key := range max(entries, 2000) {
				c.SetWithTTL(key, 0, time.Duration(live*2/10)*time.Millisecond)
				time.Sleep(time.Millisecond)
			}
			equal(t, "evictions", c.Stats().Evictions, 0)
		})
	}
}
