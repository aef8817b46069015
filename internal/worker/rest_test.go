package worker

import (
	"testing"
	"time"
)

func TestRestGrowsWithAnOutageAndStartsAnewAfterIt(t *testing.T) {
	var r rest
	now := time.Date(2031, 3, 24, 9, 0, 0, 0, time.UTC)
	for _, seconds := range []time.Duration{1, 2, 4, 8, 15, 15} {
		if r = r.next(now); r.until.Sub(now) != seconds*time.Second {
			t.Fatalf("rests for %s, want %s", r.until.Sub(now), seconds*time.Second)
		}
		now = r.until.Add(lookEvery)
	}
	if r = r.next(now.Add(time.Minute)); r.length != firstRest {
		t.Errorf("rests for %s after a calm minute", r.length)
	}
}
