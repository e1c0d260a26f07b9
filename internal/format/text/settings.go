package text

import (
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Settings is the options that all text formats take.
type Settings struct {
	encoding encoding.Encoding
	patterns []datePattern
	declared []vector.Field // a name is "" if the types were given by position
	allText  bool
}

// Setters returns the setters of the options.
func (s *Settings) Setters() file.Setters {
	addPattern := file.Text(func(text string) error {
		pattern, ok := parsePattern(text)
		if !ok {
			return file.Expected("a pattern with a year and a month, such as 'dd/MM/yyyy' or '%d/%m/%Y'")
		}
		s.patterns = append(s.patterns, pattern)
		return nil
	})
	return file.Setters{
		"date_format dateformat":           addPattern,
		"timestamp_format timestampformat": addPattern,
		"types dtypes":                     s.setTypes,
		"all_text all_varchar":             file.Flag(func(on bool) { s.allText = on }),
		"encoding": file.Text(func(name string) (err error) {
			if s.encoding, err = htmlindex.Get(name); err != nil {
				s.encoding, err = htmlindex.Get(strings.ReplaceAll(name, "-", ""))
			}
			if err != nil {
				return file.Expected("the name of an encoding, such as 'windows-1252', 'utf-16le' or 'shift_jis'")
			}
			return nil
		}),
	}
}

// setTypes takes 'a INT, b DATE', a struct from names to types, or an array of types by position.
func (s *Settings) setTypes(value vector.Value) error {
	const expected = file.Expected("names with types, such as 'zip STRING, price DECIMAL(9,2)'")
	var names, types []string
	for i, item := range value.Items {
		name := ""
		if value.Type.Kind == vector.Struct {
			name = value.Type.Fields()[i].Name
		}
		names, types = append(names, name), append(types, item.Text)
	}
	declaration := regexp.MustCompile("^\\s*(\"[^\"]+\"|`[^`]+`|[^,]+?)[\\s:]+(\\w+\\s*(?:\\([\\d\\s,]+\\))?)\\s*(?:,|$)")
	for rest := value.Text; rest != ""; {
		match := declaration.FindStringSubmatch(rest)
		if match == nil {
			return expected
		}
		names, types, rest = append(names, strings.Trim(match[1], "\"`")), append(types, match[2]), rest[len(match[0]):]
	}
	if len(names) == 0 {
		return expected
	}
	for i, name := range names {
		t, ok := parseType(types[i])
		if !ok {
			return file.Expected("made of BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL(p,s), STRING, DATE or TIMESTAMP, not " + strconv.Quote(types[i]))
		}
		s.declared = append(s.declared, vector.Field{Name: name, Type: t})
	}
	return nil
}

var kindsByName = map[string]vector.Kind{
	"boolean": vector.Boolean, "bool": vector.Boolean, "tinyint": vector.TinyInt, "smallint": vector.SmallInt,
	"int": vector.Int, "integer": vector.Int, "bigint": vector.BigInt, "long": vector.BigInt,
	"double": vector.Double, "float": vector.Double, "real": vector.Double, "decimal": vector.Decimal, "numeric": vector.Decimal,
	"string": vector.String, "text": vector.String, "varchar": vector.String, "binary": vector.Binary,
	"date": vector.Date, "timestamp": vector.Timestamp, "datetime": vector.Timestamp,
}

func parseType(text string) (vector.Type, bool) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("(), ", r) })
	if len(words) == 0 || len(words) > 3 {
		return vector.Type{}, false
	}
	kind, ok := kindsByName[words[0]]
	if kind != vector.Decimal {
		return kind.Type(), ok
	}
	sizes := [2]int{10, 0}
	for i, word := range words[1:] {
		sizes[i], ok = number(word), ok && len(word) <= 2 && allDigits(word)
	}
	return vector.DecimalOf(sizes[0], sizes[1]), ok && sizes[0] >= max(1, sizes[1]) && sizes[0] <= vector.MaxPrecision
}

// Numerals is what is known of how a file writes numbers.
type Numerals struct {
	Mark       byte // the decimal mark that is tried first
	Only       bool // the other mark is never tried
	PointDoubt bool // nothing tells whether 1.234 has a fraction
	CommaDoubt bool // nor 1,234
}

// Numbers returns the readings of numbers, in order.
func (n Numerals) Numbers() []Reading {
	double := AsNumbers[2]
	points := []Reading{wordReading(vector.BigInt, in(pointNotation, readInteger)), wordReading(vector.Double, readWithPoint)}
	commas := []Reading{wordReading(vector.BigInt, in(commaNotation, readInteger)), wordReading(vector.Double, readWithComma)}
	if !n.Only && (n.Mark != ',' || n.PointDoubt) {
		commas[0].word, commas[1].word = unlessAddress(commas[0].word), unlessAddress(commas[1].word)
	}
	if n.PointDoubt {
		double.rival, double.doubt = readWithComma, unclearNumber
	}
	if n.CommaDoubt {
		commas[1].rival, commas[1].doubt = readWithPoint, unclearNumber
	}
	whole, plain := AsNumbers[:2], []Reading{double}
	switch {
	case n.Only && n.Mark == ',':
		return slices.Concat(whole, commas)
	case n.Only:
		return slices.Concat(whole, plain, points)
	case n.PointDoubt || n.CommaDoubt:
		return slices.Concat(whole, plain, commas, points)
	case n.Mark == ',':
		return slices.Concat(whole, commas, plain, points)
	}
	return slices.Concat(whole, plain, points, commas)
}

// unlessAddress keeps 192.168.100.200 from being a number with points between its thousands.
func unlessAddress(read func(string) (int64, bool)) func(string) (int64, bool) {
	return func(cell string) (int64, bool) {
		if strings.Count(cell, ".") == 3 {
			if _, err := netip.ParseAddr(cell); err == nil {
				return 0, false
			}
		}
		return read(cell)
	}
}

// Dates returns the readings of dates and timestamps, in order: those that the options name, and
// those that are guessed.
func (s *Settings) Dates() (named, guessed []Reading) {
	settled := noOrder
	for _, p := range s.patterns {
		if !p.hasTime {
			named = append(named, wordReading(vector.Date, p.readDate))
		}
		named, settled = append(named, wordReading(vector.Timestamp, p.readTimestamp)), max(settled, p.order)
	}
	of := func(o order, rival order, why *doubt) []Reading {
		date, timestamp := wordReading(vector.Date, o.readDate), wordReading(vector.Timestamp, o.readTimestamp)
		if date.doubt, timestamp.doubt = why, why; rival != noOrder {
			date.rival, timestamp.rival = rival.readDate, rival.readTimestamp
		}
		return []Reading{date, timestamp}
	}
	if settled == noOrder {
		return named, slices.Concat(isoDates, of(dayFirst, monthFirst, unclearDate), of(monthFirst, noOrder, nil))
	}
	return named, slices.Concat(isoDates, of(settled, noOrder, nil), of(dayFirst+monthFirst-settled, noOrder, otherDateFormat))
}

// Declared returns the readings that the options give each of the named columns, or nil for those
// whose type is to be guessed.
func (s *Settings) Declared(names []string, numerals Numerals) ([][]Reading, error) {
	readings := make([][]Reading, len(names))
	for i := range readings {
		if s.allText {
			readings[i] = []Reading{AsText}
		}
	}
	for i, field := range s.declared {
		if field.Name != "" {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, field.Name) })
		}
		if i < 0 {
			return nil, sqlerr.New(sqlerr.Name, "option types names column %q, which the file does not have", field.Name).Suggest(field.Name, names)
		}
		if i >= len(names) {
			return nil, sqlerr.New(sqlerr.Query, "option types has %d types, but the file has %d columns", len(s.declared), len(names))
		}
		readings[i] = s.readingsOf(field.Type, numerals)
	}
	return readings, nil
}

func (s *Settings) readingsOf(t vector.Type, numerals Numerals) []Reading {
	switch {
	case t.IsTemporal():
		named, guessed := s.Dates()
		return slices.DeleteFunc(append(named, guessed...), func(r Reading) bool { return r.Type.Kind != t.Kind })
	case t.Kind == vector.Boolean:
		return []Reading{wordReading(t.Kind, func(cell string) (int64, bool) {
			value, ok := vector.ParseBool(cell)
			return vector.Bit(value), ok
		})}
	case !t.IsNumeric():
		return []Reading{{Type: t}}
	}
	first, second := numberReading(t, pointNotation), numberReading(t, commaNotation)
	if numerals.Mark == ',' {
		first, second = second, first
	}
	if numerals.Only {
		return []Reading{first}
	}
	if numerals.CommaDoubt && !t.IsInteger() && first.word != nil {
		first.rival, first.doubt = second.word, unclearNumber
	}
	return []Reading{first, second}
}

func numberReading(t vector.Type, n notation) Reading {
	decimal := in(n, func(cell string) (vector.Wide, bool) {
		return vector.ParseDecimal(cell, int(t.Precision), int(t.Scale))
	})
	switch {
	case t.Layout() == vector.WideLayout:
		return Reading{Type: t, wide: decimal}
	case t.Kind == vector.Decimal:
		return Reading{Type: t, word: func(cell string) (int64, bool) {
			wide, ok := decimal(cell)
			return int64(wide.LowBits()), ok
		}}
	case t.Kind == vector.Double:
		return wordReading(t.Kind, in(n, func(cell string) (int64, bool) {
			f, ok := vector.ParseFloat(cell)
			return int64(math.Float64bits(f)), ok
		}))
	}
	unused := 64 - 8<<(t.Kind-vector.TinyInt)
	return wordReading(t.Kind, in(n, func(cell string) (int64, bool) {
		whole, fraction, _ := strings.Cut(cell, ".")
		value, ok := vector.ParseInt(whole)
		return value, ok && value<<unused>>unused == value && strings.Trim(fraction, "0") == ""
	}))
}
