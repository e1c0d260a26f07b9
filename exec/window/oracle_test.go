package window_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// The oracle evaluates windows by their definitions, a row at a time. NaN stands for NULL.

var null = math.NaN()

func isNull(x float64) bool { return math.IsNaN(x) }

// row is a row of table t. Its date d is o days after 2023-12-31, times ten.
type row struct{ id, g, o, x, n float64 }

func (r row) date() time.Time { return time.Date(2023, 12, 31+10*int(r.o), 0, 0, 0, 0, time.UTC) }

type ordering struct{ descending, nullsLast bool }

func (o ordering) compare(a, b float64) int {
	if isNull(a) || isNull(b) {
		return cmp.Compare(a, b) * sign(!o.nullsLast)
	}
	return cmp.Compare(a, b) * sign(!o.descending)
}

func (o ordering) sql(key string) string {
	return key + map[bool]string{true: " DESC"}[o.descending] + map[bool]string{false: " NULLS FIRST", true: " NULLS LAST"}[o.nullsLast]
}

func sign(positive bool) int { return map[bool]int{false: -1, true: 1}[positive] }

// edge is an end of a frame: a direction (-1, 0 or 1) and an offset, which may be infinite or column n.
type edge struct {
	direction, offset float64
	perRow            bool
}

func (e edge) at(r row) float64 {
	if e.perRow {
		return e.direction * r.n
	}
	return e.direction * e.offset
}

func (e edge) sql() string {
	side, offset := map[float64]string{-1: " PRECEDING", 1: " FOLLOWING"}[e.direction], fmt.Sprint(e.offset)
	switch {
	case e.direction == 0:
		return "CURRENT ROW"
	case e.perRow:
		offset = "n"
	case math.IsInf(e.offset, 0):
		offset = "UNBOUNDED"
	}
	return offset + side
}

type window struct {
	partitioned bool
	ordering
	unit, exclude string
	start, end    edge
}

func randomWindow(r *rand.Rand) window {
	w := window{
		partitioned: r.IntN(2) == 0, ordering: ordering{r.IntN(2) == 0, r.IntN(2) == 0},
		unit: pick(r, "ROWS", "RANGE", "GROUPS"), exclude: pick(r, "NO OTHERS", "NO OTHERS", "NO OTHERS", "CURRENT ROW", "GROUP", "TIES"),
	}
	directions := []float64{pick(r, -1.0, -1, 0, 1), pick(r, -1.0, 0, 0, 1)}
	slices.Sort(directions)
	for i, e := range []*edge{&w.start, &w.end} {
		*e = edge{direction: directions[i], offset: float64(r.IntN(pick(r, 4, 40))), perRow: r.IntN(6) == 0}
		if e.direction == float64(2*i-1) && r.IntN(3) == 0 {
			e.offset, e.perRow = math.Inf(1), false
		}
	}
	if w.start.direction == w.end.direction && w.start.at(row{}) > w.end.at(row{}) {
		w.start.offset, w.end.offset = w.end.offset, w.start.offset
	}
	return w
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (w window) sql(key string, framed bool) string {
	text := map[bool]string{true: "PARTITION BY g "}[w.partitioned] + "ORDER BY " + w.ordering.sql(key)
	if framed {
		text += fmt.Sprintf(" %s BETWEEN %s AND %s EXCLUDE %s", w.unit, w.start.sql(), w.end.sql(), w.exclude)
	}
	return text
}

// view is a partition in window order, as seen from one of its rows.
type view struct {
	window
	rows   []row
	groups []int
	at     int
}

func (w window) views(table []row) (views []view) {
	sorted := slices.Clone(table)
	samePartition := func(a, b row) int { return cmp.Compare(a.g, b.g) * map[bool]int{true: 1}[w.partitioned] }
	slices.SortStableFunc(sorted, func(a, b row) int { return cmp.Or(samePartition(a, b), w.compare(a.o, b.o)) })
	for len(sorted) > 0 {
		groups := []int{0}
		for i := 1; i < len(sorted) && samePartition(sorted[0], sorted[i]) == 0; i++ {
			groups = append(groups, groups[i-1]+w.compare(sorted[i].o, sorted[i-1].o))
		}
		for at := range groups {
			views = append(views, view{w, sorted[:len(groups)], groups, at})
		}
		sorted = sorted[len(groups):]
	}
	return views
}

func (v view) current() row { return v.rows[v.at] }

// beyond says whether row i lies before (-1), at (0) or after (1) an edge of the frame.
func (v view) beyond(i int, e edge) int {
	offset := e.at(v.current())
	switch {
	case v.unit == "ROWS" || math.IsInf(offset, 0):
		return cmp.Compare(float64(i-v.at), offset)
	case v.unit == "GROUPS":
		return cmp.Compare(float64(v.groups[i]-v.groups[v.at]), offset)
	}
	return v.compare(v.rows[i].o, v.current().o+offset*float64(sign(!v.descending)))
}

func (v view) frame() (rows []row) {
	for i, r := range v.rows {
		peer := v.groups[i] == v.groups[v.at]
		excluded := v.exclude == "CURRENT ROW" && i == v.at || v.exclude == "GROUP" && peer || v.exclude == "TIES" && peer && i != v.at
		if v.beyond(i, v.start) >= 0 && v.beyond(i, v.end) <= 0 && !excluded {
			rows = append(rows, r)
		}
	}
	return rows
}

func where(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

func xs(rows []row) (values []float64) {
	for _, r := range rows {
		values = append(values, r.x)
	}
	return values
}

func known(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), isNull) }

func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func nth(values []float64, i int, otherwise float64) float64 {
	if i < 0 || i >= len(values) {
		return otherwise
	}
	return values[i]
}

func sum(values []float64) float64 {
	total := nth(values, 0, null)
	for i := 1; i < len(values); i++ {
		total += values[i]
	}
	return total
}

func quantile(values []float64, fraction float64) float64 {
	sorted, position := slices.Sorted(slices.Values(values)), fraction*float64(len(values)-1)
	low, high := nth(sorted, int(math.Floor(position)), null), nth(sorted, int(math.Ceil(position)), null)
	return low + (high-low)*(position-math.Floor(position))
}

func mode(values []float64) float64 {
	best, most := null, 0
	for _, value := range distinct(values) {
		if count := len(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x != value })); count > most {
			best, most = value, count
		}
	}
	return best
}

func variance(values []float64) float64 {
	squares := make([]float64, len(values))
	for i, value := range values {
		squares[i] = math.Pow(value-sum(values)/float64(len(values)), 2)
	}
	return sum(squares) / float64(len(values))
}

func medianDeviation(values []float64) float64 {
	centre, distances := quantile(values, 0.5), make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value - centre)
	}
	return quantile(distances, 0.5)
}

func entropy(values []float64) (bits float64) {
	shares := map[float64]float64{}
	for _, value := range values {
		shares[value] += 1 / float64(len(values))
	}
	for _, share := range shares {
		bits -= share * math.Log2(share)
	}
	return bits
}

func kurtosis(values []float64) float64 {
	fourths := make([]float64, len(values))
	for i, value := range values {
		fourths[i] = math.Pow(value-sum(values)/float64(len(values)), 4)
	}
	return sum(fourths)/float64(len(values))/math.Pow(variance(values), 2) - 3
}

// meanByN weighs each x by its n.
func meanByN(rows []row) float64 {
	var products, weights float64
	for _, r := range where(rows, func(r row) bool { return !isNull(r.x) }) {
		products, weights = products+r.x*r.n, weights+r.n
	}
	return products / weights
}

// digest depends on the order of values; the tests compute it in SQL from a list.
func digest(values []float64) float64 {
	text := strings.Trim(fmt.Sprint(values), "[]")
	return float64(len(text) + 1000*(strings.Index(text, "1 2")+1) + 1000_000*(strings.Index(text, "3")+1))
}

func (v view) lag(distance float64, ignoreNulls bool, otherwise float64) float64 {
	before, after := xs(v.rows[:v.at]), xs(v.rows[v.at+1:])
	if ignoreNulls {
		before, after = known(before), known(after)
	}
	if isNull(distance) {
		return null
	}
	return nth(slices.Concat(before, []float64{v.current().x}, after), len(before)-int(distance), otherwise)
}

func (v view) lagByTime(years, months, days int) float64 {
	if isNull(v.current().o) {
		return -1
	}
	from, direction := v.current().date(), sign(v.descending)
	first := time.Date(from.Year()+direction*years, from.Month()+time.Month(direction*months), 1, 0, 0, 0, 0, time.UTC)
	last := first.AddDate(0, 1, -1)
	targets := []time.Time{first.AddDate(0, 0, min(from.Day(), last.Day())-1+direction*days)}
	if from.AddDate(0, 0, 1).Day() == 1 && days == 0 {
		targets = append(targets, last)
	}
	for _, target := range targets {
		for distance := range v.rows {
			for _, i := range []int{v.at - distance, v.at + distance} {
				if i >= 0 && i < len(v.rows) && !isNull(v.rows[i].o) && v.rows[i].date().Equal(target) {
					return v.rows[i].x
				}
			}
		}
	}
	return -1
}

func (v view) ema(alpha float64) float64 {
	values := known(xs(v.rows[:v.at+1]))
	average := nth(values, 0, null)
	for _, value := range values {
		average = alpha*value + (1-alpha)*average
	}
	return average
}

func (v view) fill() float64 {
	isPoint := func(r row) bool { return !isNull(r.x) && !isNull(r.o) }
	before, after := where(v.rows[:v.at], isPoint), where(v.rows[v.at:], isPoint)
	if here := v.current(); !isNull(here.x) || isNull(here.o) || len(before) == 0 || len(after) == 0 {
		return here.x
	}
	a, b := before[len(before)-1], after[0]
	if a.o == b.o {
		return a.x
	}
	return a.x + (b.x-a.x)*(v.current().o-a.o)/(b.o-a.o)
}

func (v view) session(gap float64) (id float64) {
	for i, r := range v.rows[:v.at+1] {
		if i == 0 || isNull(r.o) != isNull(v.rows[i-1].o) || math.Abs(r.o-v.rows[i-1].o) > gap {
			id++
		}
	}
	return id
}

func (v view) groupsBefore(group int) float64 {
	count, _ := slices.BinarySearch(v.groups, group)
	return float64(count)
}

func (v view) tile(tiles int) float64 {
	tile, end := 0, 0
	for ; end <= v.at; tile++ {
		end += (len(v.rows) + tiles - 1 - tile) / tiles
	}
	return float64(tile)
}

// byN returns rows in the order "n DESC".
func byN(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(b.n, a.n) })
}

// placeByN returns how many rows of the frame come before the current one in the order "n DESC".
func (v view) placeByN() int {
	return len(where(v.frame(), func(r row) bool {
		return r.n > v.current().n || r.n == v.current().n && slices.IndexFunc(v.rows, func(other row) bool { return other.id == r.id }) < v.at
	}))
}
