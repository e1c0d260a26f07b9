package shell

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/render"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// axes says which columns of a result a chart uses.
type axes struct {
	x, series int // or none
	y         []int
}

const none = -1

func (s *Shell) plot(_ context.Context, args []string) error {
	if s.last == nil || s.last.rows.Len == 0 {
		return sqlerr.New(sqlerr.Query, "there are no rows to plot").WithHint("run a query first")
	}
	chosen, err := s.last.parseAxes(args)
	if err != nil {
		return err
	}
	chart, err := s.last.chart(s.last.completeAxes(chosen))
	if err != nil {
		return err
	}
	chart.Width, chart.Height = s.out.size()
	chart.Color = s.out.color
	return s.print(chart.String())
}

// parseAxes reads the words Y... over X by SERIES.
func (s *sample) parseAxes(words []string) (axes, error) {
	var names []string
	for _, field := range s.fields {
		names = append(names, field.Name)
	}
	a := axes{x: none, series: none}
	for i := 0; i < len(words); i++ {
		role := strings.ToLower(words[i])
		if (role == "over" || role == "by") && i+1 < len(words) {
			i++
		} else {
			role = "y"
		}
		name := strings.TrimSuffix(words[i], ",")
		column := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		switch {
		case column < 0:
			return a, sqlerr.New(sqlerr.Name, "the last result has no column %q", name).
				WithHint("write .plot [Y...] [over X] [by SERIES]").Suggest(name, names)
		case role == "over":
			a.x = column
		case role == "by":
			a.series = column
		case !s.fields[column].Type.IsNumeric():
			return a, sqlerr.New(sqlerr.Type, "cannot plot %s, which is %s and not a number", name, s.fields[column].Type).
				WithHint("write .plot over %[1]s, or .plot by %[1]s", name)
		default:
			a.y = append(a.y, column)
		}
	}
	return a, nil
}

// completeAxes guesses what was not chosen: time runs along X, text that repeats tells the series
// apart, and numbers are drawn. With series, only the last number is, as the one likely computed.
func (s *sample) completeAxes(a axes) axes {
	free := func(wanted func(vector.Type) bool) (columns []int) {
		for i, field := range s.fields {
			if i != a.x && i != a.series && !slices.Contains(a.y, i) && wanted(field.Type) {
				columns = append(columns, i)
			}
		}
		return columns
	}
	isLabel := func(t vector.Type) bool { return t.Kind == vector.String || t.Kind == vector.Boolean }
	fewest := s.rows.Len
	if a.series == none {
		for _, column := range free(isLabel) {
			if _, labels := s.categories(column); len(labels) < fewest {
				a.series, fewest = column, len(labels)
			}
		}
	}
	if a.x == none {
		candidates := slices.Concat(free(vector.Type.IsTemporal), free(isLabel))
		if numbers := free(vector.Type.IsNumeric); len(numbers)+len(a.y) > 1 {
			candidates = append(candidates, numbers...)
		}
		a.x = append(candidates, none)[0]
	}
	if a.y == nil {
		if a.y = free(vector.Type.IsNumeric); a.series != none && len(a.y) > 1 {
			a.y = a.y[len(a.y)-1:]
		}
	}
	return a
}

// categories numbers the distinct values of a column in the order in which they appear.
func (s *sample) categories(column int) (codes []int, labels []string) {
	codes = make([]int, s.rows.Len)
	if column == none {
		return codes, []string{""}
	}
	known := map[string]int{}
	for row := range codes {
		label := s.rows.Columns[column].Value(row).String()
		code, ok := known[label]
		if !ok {
			code, known[label], labels = len(labels), len(labels), append(labels, label)
		}
		codes[row] = code
	}
	return codes, labels
}

// number returns a number or a time as a float, and NaN for a null.
func number(v *vector.Vector, row int) float64 {
	switch {
	case v.IsNull(row):
		return math.NaN()
	case v.Type.Kind == vector.Double:
		return v.Floats()[row]
	case v.Type.Kind == vector.Decimal:
		return vector.DecimalFloat(v.Unscaled(row), int(v.Type.Scale))
	}
	return float64(v.Words[row])
}

// horizontal returns the place of each row along X, and the way to spell a place.
func (s *sample) horizontal(column int) (place func(row int) float64, label func(float64) string) {
	if column == none {
		return func(row int) float64 { return float64(s.numbers[row] + 1) }, func(x float64) string { return fmt.Sprintf("%.0f", x) }
	}
	v := s.rows.Columns[column]
	place = func(row int) float64 { return number(v, row) }
	switch {
	case v.Type.Kind == vector.Timestamp:
		return place, func(x float64) string {
			micros := int64(math.Round(x/vector.MicrosPerSecond)) * vector.MicrosPerSecond
			return vector.WordValue(v.Type, micros).String()
		}
	case v.Type.Kind == vector.Date || v.Type.IsInteger():
		return place, func(x float64) string { return vector.WordValue(v.Type, int64(math.Round(x))).String() }
	case v.Type.IsNumeric():
		return place, func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	}
	codes, labels := s.categories(column)
	return func(row int) float64 { return float64(codes[row]) }, func(x float64) string { return labels[int(math.Round(x))] }
}

func (s *sample) chart(a axes) (render.Chart, error) {
	codes, groups := s.categories(a.series)
	if lines := len(groups) * len(a.y); lines > render.MaxSeries {
		return render.Chart{}, sqlerr.New(sqlerr.Limit, "%s would have %d lines, and a chart shows at most %d", s.title(a), lines, render.MaxSeries).
			WithHint("filter the query, or choose the columns with .plot Y over X by SERIES")
	}
	place, label := s.horizontal(a.x)
	chart := render.Chart{Title: s.title(a), LabelX: label}
	for _, column := range a.y {
		lines := make([]render.Series, len(groups))
		for i, group := range groups {
			if lines[i].Name = group; a.series == none || len(a.y) > 1 {
				lines[i].Name = strings.TrimSpace(group + " " + s.fields[column].Name)
			}
		}
		for row, code := range codes {
			if p := (render.Point{X: place(row), Y: number(s.rows.Columns[column], row)}); isFinite(p.X) && isFinite(p.Y) {
				lines[code].Points = append(lines[code].Points, p)
			}
		}
		chart.Series = append(chart.Series, slices.DeleteFunc(lines, func(line render.Series) bool { return line.Points == nil })...)
	}
	if len(chart.Series) == 0 {
		return chart, sqlerr.New(sqlerr.Type, "the last result has no numbers to plot")
	}
	return chart, nil
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// title spells the axes as the arguments of .plot would.
func (s *sample) title(a axes) string {
	var names []string
	for _, column := range a.y {
		names = append(names, s.fields[column].Name)
	}
	title := strings.Join(names, ", ")
	if a.x != none {
		title += " over " + s.fields[a.x].Name
	}
	if a.series != none {
		title += " by " + s.fields[a.series].Name
	}
	if int64(s.rows.Len) < s.total {
		title += fmt.Sprintf(" (a sample of %s)", render.Count(s.total, "row"))
	}
	return title
}
