package fork

import (
	"math/rand/v2"
	"testing"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got table[gram]
	want := map[gram]int{}
	// Keys that differ only in their high bits, and zero, are among them.
	key := func() gram { return gram(random.IntN(3000)) << random.IntN(24) }
	for value := 1; value < 50_000; value++ {
		if k := key(); got.get(k) != want[k] {
			t.Fatalf("%d leads to %d, want %d", k, got.get(k), want[k])
		}
		k := key()
		got.set(k, value)
		want[k] = value
	}
}
