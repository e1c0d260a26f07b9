package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/winsql/winsql/internal/memory"
	"github.com/winsql/winsql/internal/order"
	"github.com/winsql/winsql/internal/vector"
)

// holistic is an aggregate that needs the rows themselves, such as a median or anything DISTINCT.
//
// The rows of a job are sorted once, and each gets its position in that order as its slot. A tally
// then holds the slots of the current frame, and is told which enter and which leave as the frame
// moves. Sliding frames cost each row one entry and one exit. Other frames are first put in an order
// that keeps neighbours close (Mo's algorithm), which bounds the moves by O(sqrt n) a row.
type holistic struct {
	order     []Order // slots follow these keys,
	sorted    bool    // and then the values
	byValue   bool    // rows with equal values share a slot, which implies sorted
	distinct  bool    // the tally hears only of the first entry and the last exit of a slot
	seesNulls bool
	subject   subject
	newTally  func(e *holisticEvaluator) tally
}

// subject says which columns hold the values that are aggregated.
type subject uint8

const (
	allArguments  subject = iota
	firstArgument         // the others are constants
	orderKey              // of WITHIN GROUP
)

// tally follows a frame for one cursor.
type tally interface {
	reset()
	add(slots []int32)
	remove(slots []int32)
	// emit notes the result for the slots that are present.
	emit() error
	// flush resets out to the results noted, and forgets them.
	flush(result vector.Type, out *vector.Vector) error
}

func (h holistic) bind(bound *Bound) *Bound {
	bound.NewEvaluator = func() Evaluator {
		return &stretchEvaluator{whole: holisticEvaluator{holistic: h, result: bound.Result}}
	}
	return bound
}

type holisticEvaluator struct {
	holistic
	result vector.Type
	job    Job
	sorter order.Sorter
	finder order.RunFinder
	runs   order.Runs

	slots  []int32 // of the rows that count, in row order
	before []int32 // for each row, and the end, how many rows before it count
	rows   []int32 // a row of each slot
}

// holisticRowBytes is about what the sort and the slots take for each row.
const holisticRowBytes = 56

func (e *holisticEvaluator) Load(job Job) error {
	if err := job.Memory.Reserve(int64(job.Len)*holisticRowBytes, "an aggregate that keeps all values of a group"); err != nil {
		return err
	}
	e.job = job
	e.countRows()
	return e.assignSlots()
}

func (e *holisticEvaluator) arguments() []*vector.Vector {
	switch e.subject {
	case orderKey:
		return e.job.Order
	case firstArgument:
		return e.job.Args[:1]
	}
	return e.job.Args
}

func (e *holisticEvaluator) countRows() {
	e.before = memory.Sized(e.before, e.job.Len+1)
	counts := e.before[1:]
	if e.seesNulls {
		e.job.markCounted(counts, nil)
	} else {
		e.job.markCounted(counts, e.arguments())
	}
	e.before[0] = 0
	for i := range counts {
		counts[i] += e.before[i]
	}
}

func (e *holisticEvaluator) assignSlots() error {
	keys := Keys(e.order, e.job.Order)
	if (e.byValue || e.sorted) && e.subject != orderKey {
		for _, arg := range e.arguments() {
			keys = append(keys, order.Key{Values: arg})
		}
	}
	sorted, err := e.sorter.Rows(e.job.Sort, keys, e.job.Len)
	if err != nil {
		return err
	}
	// A row that does not count writes to the spare place at the end of slots.
	spare := e.before[e.job.Len]
	e.slots, e.rows = memory.Sized(e.slots, int(spare)+1), memory.Sized(e.rows, e.job.Len+1)
	slot := int32(0)
	place := func(row int32) (counts int32) {
		at := e.before[row]
		counts = e.before[row+1] - at
		e.slots[spare+(at-spare)*counts] = slot
		return counts
	}
	if !e.byValue {
		for _, row := range sorted {
			e.rows[slot] = row
			slot += place(row)
		}
	} else {
		e.runs = append(e.finder.Append(e.runs[:0], keys, sorted, 0, len(sorted)), int32(len(sorted)))
		for run := range e.runs.Count() {
			var used int32
			for _, row := range sorted[e.runs[run]:e.runs[run+1]] {
				used |= place(row)
			}
			e.rows[slot] = sorted[e.runs[run]]
			slot += used
		}
	}
	e.rows = e.rows[:slot]
	return e.job.Team.Err()
}

func (e *holisticEvaluator) NewCursor() Cursor {
	c := &holisticCursor{holisticEvaluator: e, tally: e.newTally(e)}
	if e.distinct {
		c.tally = &distinctTally{tally: c.tally, evaluator: e}
	}
	return c
}

type holisticCursor struct {
	*holisticEvaluator
	tally tally
	held  [3]order.Span // the ranges of slots that are in the tally

	visited      vector.Vector // the results in the order of the visits
	places       []int32       // for each frame, where visited has its result
	starts, ends []int32
}

func (c *holisticCursor) Rewind() {
	c.tally.reset()
	c.held = [3]order.Span{}
}

func (c *holisticCursor) Evaluate(frames Frames, out *vector.Vector) error {
	var err error
	switch {
	case !c.job.Sliding:
		err = c.visitNearby(frames)
	case frames.repeat():
		err = c.slide(c.withoutRepeats(frames))
	default:
		if err := c.slide(frames); err != nil {
			return err
		}
		return c.tally.flush(c.result, out)
	}
	if err == nil {
		err = c.tally.flush(c.result, &c.visited)
	}
	if err == nil {
		out.Gather(&c.visited, c.places)
	}
	return err
}

func (c *holisticCursor) visitNearby(frames Frames) error {
	c.places = memory.Sized(c.places, len(frames.Start))
	for place, i := range visitingOrder(frames, c.job.Len) {
		c.places[i] = int32(place)
		if err := c.visit(frames, int(i)); err != nil {
			return err
		}
	}
	return nil
}

// repeat guesses whether neighbours often have the same frame, as peers and whole partitions do.
func (f Frames) repeat() bool {
	i := len(f.Start) / 2
	return i > 0 && f.HoleStart == nil && f.Start[i] == f.Start[i-1] && f.End[i] == f.End[i-1]
}

func (c *holisticCursor) withoutRepeats(frames Frames) Frames {
	n := len(frames.Start)
	c.places, c.starts, c.ends = memory.Sized(c.places, n), memory.Sized(c.starts, n), memory.Sized(c.ends, n)
	place, before, beforeEnd := int32(-1), int32(-1), int32(-1)
	for i, start := range frames.Start {
		end := frames.End[i]
		place += int32(vector.Bit((start^before)|(end^beforeEnd) != 0))
		c.places[i], c.starts[place], c.ends[place], before, beforeEnd = place, start, end, start, end
	}
	return Frames{Start: c.starts[:place+1], End: c.ends[:place+1]}
}

// slide visits frames in turn. The usual step, of a few rows and without holes, needs none of visit's care.
func (c *holisticCursor) slide(frames Frames) (err error) {
	held, before, slots, tally := &c.held[0], c.before, c.slots, c.tally
	for i, start := range frames.Start {
		lo, hi := before[start], before[frames.End[i]]
		if frames.HoleStart != nil || lo > held.Hi || hi-held.Hi+lo-held.Lo > blockRows || i%blockRows == 0 {
			err = c.visit(frames, i)
		} else {
			tally.remove(slots[held.Lo:lo])
			tally.add(slots[held.Hi:hi])
			held.Lo, held.Hi = lo, hi
			err = tally.emit()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// visit moves the tally to frame i and notes its result.
func (c *holisticCursor) visit(frames Frames, i int) error {
	var next [3]order.Span
	parts := 1
	if frames.HoleStart == nil {
		next[0] = order.Span{Lo: c.before[frames.Start[i]], Hi: c.before[frames.End[i]]}
	} else {
		for part, span := range frames.Spans(i) {
			next[part] = order.Span{Lo: c.before[span.Lo], Hi: c.before[span.Hi]}
		}
		parts = len(next)
	}
	// All exits come first, as a row may pass from one part to another.
	for part := range parts {
		if err := c.each(c.held[part], next[part], false); err != nil {
			return err
		}
	}
	for part := range parts {
		if err := c.each(next[part], c.held[part], true); err != nil {
			return err
		}
	}
	c.held = next
	if i%blockRows == 0 {
		if err := c.job.Team.Err(); err != nil {
			return err
		}
	}
	return c.tally.emit()
}

// each adds or removes the slots of span that are not in other.
func (c *holisticCursor) each(span, other order.Span, add bool) error {
	if hi := min(span.Hi, other.Lo); span.Lo < hi {
		if err := c.move(c.slots[span.Lo:hi], add); err != nil {
			return err
		}
	}
	if lo := max(span.Lo, other.Hi); lo < span.Hi {
		return c.move(c.slots[lo:span.Hi], add)
	}
	return nil
}

func (c *holisticCursor) move(slots []int32, add bool) error {
	const betweenChecks = 1 << 14
	for {
		some := slots[:min(len(slots), betweenChecks)]
		if add {
			c.tally.add(some)
		} else {
			c.tally.remove(some)
		}
		if slots = slots[len(some):]; len(slots) == 0 {
			return nil
		}
		if err := c.job.Team.Err(); err != nil {
			return err
		}
	}
}

// visitingOrder sorts frames by the block of their start, then by that of their hole, then by end.
func visitingOrder(frames Frames, rows int) []int32 {
	visits := make([]int32, len(frames.Start))
	for i := range visits {
		visits[i] = int32(i)
	}
	holes, exponent := frames.HoleStart, 1.0/3
	if holes == nil {
		holes, exponent = frames.Start, 1.0/2
	}
	block := int32(float64(rows)/math.Pow(float64(len(visits)+1), exponent)) + 1
	slices.SortFunc(visits, func(a, b int32) int {
		return cmp.Or(cmp.Compare(frames.Start[a]/block, frames.Start[b]/block),
			cmp.Compare(holes[a]/block, holes[b]/block), cmp.Compare(frames.End[a], frames.End[b]), cmp.Compare(a, b))
	})
	return visits
}

// distinctTally passes on only the first entry and the last exit of each slot.
type distinctTally struct {
	tally
	evaluator       *holisticEvaluator
	counts, changed []int32
}

func (t *distinctTally) reset() {
	t.tally.reset()
	t.counts = memory.Sized(t.counts, len(t.evaluator.rows))
	clear(t.counts)
}

func (t *distinctTally) add(slots []int32)    { t.tally.add(t.count(slots, 1, 1)) }
func (t *distinctTally) remove(slots []int32) { t.tally.remove(t.count(slots, -1, 0)) }

// count steps the count of each slot, and returns those whose count became edge.
func (t *distinctTally) count(slots []int32, step, edge int32) []int32 {
	if len(t.changed) < len(slots) {
		t.changed = make([]int32, len(slots))
	}
	changed := 0
	for _, slot := range slots {
		t.counts[slot] += step
		t.changed[changed] = slot
		changed += int(vector.Bit(t.counts[slot] == edge))
	}
	return t.changed[:changed]
}
