package gitstore

import "encoding/binary"

// applyDelta builds an object from its base, in a buffer from alloc.
func applyDelta(base, delta []byte, alloc func(size int) []byte) ([]byte, error) {
	baseSize, n := binary.Uvarint(delta)
	if n <= 0 || baseSize != uint64(len(base)) {
		return nil, corrupt("delta does not fit its base")
	}
	size, m := binary.Uvarint(delta[n:])
	if m <= 0 {
		return nil, corrupt("delta has no size")
	}
	if size > MaxObjectSize {
		return nil, &TooLargeError{size}
	}
	out := alloc(int(size))
	room := out
	for delta = delta[n+m:]; len(delta) > 0; {
		var piece []byte
		if piece, delta = cutPiece(base, delta); len(piece) == 0 || len(piece) > len(room) {
			return nil, corrupt("bad instruction in delta")
		}
		room = room[copy(room, piece):]
	}
	if len(room) > 0 {
		return nil, corrupt("delta is cut short")
	}
	return out, nil
}

// cutPiece returns the bytes that the first instruction of delta stands for,
// which are its own or the base's, or none if it is malformed.
func cutPiece(base, delta []byte) (piece, rest []byte) {
	op, rest := delta[0], delta[1:]
	if op&0x80 == 0 {
		if int(op) > len(rest) {
			return nil, nil
		}
		return rest[:op], rest[op:]
	}
	// Each low bit announces one byte: four of the offset, then three of the length.
	var fields uint64
	for bit := range 7 {
		if op>>bit&1 == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil
		}
		fields, rest = fields|uint64(rest[0])<<(8*bit), rest[1:]
	}
	offset, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 0x10000
	}
	if offset+length > uint64(len(base)) {
		return nil, nil
	}
	return base[offset : offset+length], rest
}
