package fork

// A table maps hashes to positive numbers. Matching looks up every token of a
// file several times, and a map would spend most of that hashing the hashes.
type table[K ~uint32] struct {
	slots []slot[K]
	shift uint8
	used  int
}

// A slot is empty while its value is zero.
type slot[K ~uint32] struct {
	key   K
	value int32
}

// get returns 0 for a key that is not there.
func (t *table[K]) get(key K) int {
	if t.used == 0 {
		return 0
	}
	return int(t.find(key).value)
}

func (t *table[K]) has(key K) bool { return t.get(key) != 0 }

func (t *table[K]) add(key K) { t.set(key, 1) }

func (t *table[K]) set(key K, value int) {
	if 3*t.used >= len(t.slots) {
		t.grow()
	}
	s := t.find(key)
	if s.value == 0 {
		t.used++
	}
	*s = slot[K]{key, int32(value)}
}

// find returns the slot that has a key, or the empty one where it belongs.
func (t *table[K]) find(key K) *slot[K] {
	const golden = 0x9e3779b9
	for i := int(uint32(key) * golden >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.value == 0 || s.key == key {
			return s
		}
	}
}

func (t *table[K]) grow() {
	old := t.slots
	if t.shift -= 2; old == nil {
		t.shift = 32 - 10
	}
	t.slots = make([]slot[K], 1<<(32-t.shift))
	for _, s := range old {
		if s.value != 0 {
			*t.find(s.key) = s
		}
	}
}
