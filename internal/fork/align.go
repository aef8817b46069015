package fork

// The scores of an alignment.
const (
	sameScore    = 6
	renamedScore = 5
	maskedScore  = 3
	gapScore     = -4 // also for a token in place of another
)

// An alignment is the best local match of a pattern in a text.
type alignment struct {
	score int
	// end is where the match ends in the text, and patternEnd in the pattern.
	end, patternEnd int
}

// align is Smith and Waterman's algorithm. Being local, it lets a form win only by
// what matches across the edit: where the code has drifted, both forms tie.
func align(pattern, text []symbol, renamed map[symbol]bool) alignment {
	var best alignment
	row := make([]int, len(text))
	for i, want := range pattern {
		reward := sameScore
		if want.isMasked() {
			reward = maskedScore
		} else if renamed[want] {
			reward = renamedScore
		}
		diagonal, left := 0, 0
		for j, have := range text {
			step := gapScore
			if have == want {
				step = reward
			}
			// Only the last step waits for the cell to the left.
			left = max(max(0, diagonal+step, row[j]+gapScore), left+gapScore)
			diagonal, row[j] = row[j], left
			if left > best.score {
				best = alignment{left, j + 1, i + 1}
			}
		}
	}
	return best
}

// fullScore is the score of a pattern against itself.
func fullScore(pattern []symbol) float64 { return float64(sameScore * max(1, len(pattern))) }
