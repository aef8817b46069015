package patch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// anchorSize is how many bytes must agree before two contents count as back in
// step. Less would take boilerplate for the same place; more would leave the
// slower aligner more to do.
const anchorSize = 192

// maxProbes bounds a look-up, so that crafted collisions cost a longer diff
// and not more time.
const maxProbes = 32

// An anchorTable remembers the passages that start at each line read so far.
type anchorTable struct {
	slots  []anchor // open addressing; the length is a power of two
	used   int
	moving []anchor // a buffer for growing
}

type anchor struct {
	offset int // plus 1, so that the zero value is an empty slot
	hash   uint32
	side   uint8
}

// nearest reads a and b in step and returns the first line starts at which
// they agree again, or their lengths.
func (t *anchorTable) nearest(a, b []byte) (int, int) {
	if len(a) == 0 || len(b) == 0 {
		return len(a), len(b)
	}
	t.slots, t.used = append(t.slots[:0], make([]anchor, 64)...), 0
	texts := [2][]byte{a, b}
	var at [2]int
	for at[0] < len(a) || at[1] < len(b) {
		for side, text := range texts {
			if at[side] == len(text) {
				continue
			}
			if other, ok := t.meet(texts, uint8(side), at[side]); ok {
				at[1-side] = other
				return at[0], at[1]
			}
			at[side] = lineEnd(text, at[side])
		}
	}
	return len(a), len(b)
}

// meet returns where the other side had the passage at offset, or records it.
func (t *anchorTable) meet(texts [2][]byte, side uint8, offset int) (int, bool) {
	here := passage(texts[side], offset)
	hash := sample(here)
	for probe := range maxProbes {
		slot := &t.slots[(int(hash>>1)+probe)&(len(t.slots)-1)]
		switch {
		case slot.offset == 0:
			*slot = anchor{offset + 1, hash, side}
			if t.used++; 2*t.used > len(t.slots) {
				t.grow()
			}
			return 0, false
		case slot.hash == hash && bytes.Equal(here, passage(texts[slot.side], slot.offset-1)):
			return slot.offset - 1, slot.side != side
		}
	}
	return 0, false
}

// passage returns anchorSize bytes from offset, or the whole line if it is
// longer. Two equal passages thus start with an equal line.
func passage(text []byte, offset int) []byte {
	return text[offset:max(lineEnd(text, offset), min(len(text), offset+anchorSize))]
}

// sample hashes half of the words of a passage's first anchorSize bytes, which
// tells nearly all passages apart. It has no random seed, so that a diff is the
// same in every run.
func sample(passage []byte) uint32 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(len(passage))
	for i := 0; i+8 <= min(len(passage), anchorSize); i += 16 {
		hash = bits.RotateLeft64(hash^binary.LittleEndian.Uint64(passage[i:]), 23) * odd
	}
	return uint32(hash >> 32)
}

func (t *anchorTable) grow() {
	t.moving = append(t.moving[:0], t.slots...)
	t.slots = append(t.slots[:0], make([]anchor, 4<<bits.Len(uint(t.used)))...)
	for _, a := range t.moving {
		for i := int(a.hash >> 1); a.offset != 0; i++ {
			if slot := &t.slots[i&(len(t.slots)-1)]; slot.offset == 0 {
				*slot = a
				break
			}
		}
	}
}
