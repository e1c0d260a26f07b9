package aggregate

import "github.com/winsql/winsql/internal/memory"

// slider totals a frame whose ends only move forward, in O(1) a row and without subtracting, so a
// huge value or a NaN leaves no trace once it is out of the frame.
//
// The frame is split at mid. back is the total from mid to the frame's end, and grows a row at a
// time. front holds, for each row before mid, the total from that row to mid:
//
//	rows     a    b    c  | d    e
//	front    abc  bc   c  |
//	back                  | de           frame b..e = merge(bc, de)
//
// When the start passes mid, mid moves to the end and front is built anew, so each row is merged
// three times at most. A running frame never has a front. Only one block of front is kept row by
// row; of the later blocks, tails has the total from each one's start to mid.
type slider[S any] struct {
	evaluator *monoidEvaluator[S]
	mid, end  int32
	back      S

	front      []S
	frontStart int32
	tails      []S // from the last block backwards

	cache      []S // lifted rows
	cacheStart int32
}

func (w *slider[S]) rewind(e *monoidEvaluator[S]) {
	*w = slider[S]{evaluator: e, front: w.front[:0], tails: w.tails[:0], cache: w.cache[:0]}
}

// catchUp makes progress from end towards stop when row end is not in the cache.
func (w *slider[S]) catchUp(back S, end, stop int32) (S, int32) {
	e := w.evaluator
	if first, last := int(end/blockRows), int(stop/blockRows); end%blockRows == 0 && first < last && last <= len(e.blocks) {
		return e.Merge.fold(back, e.blocks[first:last]), int32(last * blockRows)
	}
	w.cacheStart = end
	w.cache = memory.Sized(w.cache, min(e.job.Len, int(end/blockRows+1)*blockRows)-int(end))
	e.lift(e.job.Rows, int(end), w.cache)
	return back, end
}

// loadFront fills front with lifted rows from start, and returns the total from their end to mid.
func (w *slider[S]) loadFront(start, mid int32) (tail S) {
	end := mid
	if mid-start > blockRows {
		end = (start/blockRows + 1) * blockRows
		tail = w.tailFrom(end, mid)
	}
	w.frontStart, w.front = start, memory.Sized(w.front, int(end-start))
	if at := int(start - w.cacheStart); at >= 0 && at+len(w.front) <= len(w.cache) {
		copy(w.front, w.cache[at:])
	} else {
		w.evaluator.lift(w.evaluator.job.Rows, int(start), w.front)
	}
	return tail
}

// tailFrom returns the total from the start of a block to mid.
func (w *slider[S]) tailFrom(start, mid int32) S {
	e := w.evaluator
	first, last := int(start/blockRows), int((mid-1)/blockRows)
	var none, tail S
	for block := last - len(w.tails); block >= first; block-- {
		if block < last && block < len(e.blocks) {
			tail = e.Merge.merge(e.blocks[block], tail)
		} else {
			w.front = memory.Sized(w.front, min(blockRows, int(mid)-block*blockRows))
			e.lift(e.job.Rows, block*blockRows, w.front)
			tail = e.Merge.merge(e.Merge.fold(none, w.front), tail)
		}
		w.tails = append(w.tails, tail)
	}
	return w.tails[last-first]
}

// sliding returns a loop that sets out to the total of each frame.
func sliding[S any](merge func(S, S) S) func(*slider[S], []int32, []int32, []S) {
	return func(w *slider[S], starts, ends []int32, out []S) {
		var none S
		mid, end, back := w.mid, w.end, w.back
		for i, start := range starts[:len(out)] {
			if start >= end {
				mid, end, back = start, start, none
			}
			for stop := ends[i]; end < stop; {
				if at := int(end - w.cacheStart); uint(at) < uint(len(w.cache)) {
					back, end = merge(back, w.cache[at]), end+1
				} else {
					back, end = w.catchUp(back, end, stop)
				}
			}
			if start == mid {
				out[i] = back
				continue
			}
			if start > mid {
				mid, back = end, none
				w.front, w.tails = w.front[:0], w.tails[:0]
			}
			if uint(start-w.frontStart) >= uint(len(w.front)) {
				total := w.loadFront(start, mid)
				for at, front := len(w.front)-1, w.front; at >= 0; at-- {
					total = merge(front[at], total)
					front[at] = total
				}
			}
			out[i] = merge(w.front[start-w.frontStart], back)
		}
		w.mid, w.end, w.back = mid, end, back
	}
}
