// Package csv reads and writes delimited text.
//
// Reading has three steps. The layout of each file (delimiter, header, titles, footer) is judged
// from a sample, in layout.go and sample.go. The file is split into cells, in split.go. Package
// text settles the types from all the cells.
package csv

import (
	"slices"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// choice is an option that is guessed unless it is given.
type choice uint8

const (
	guess choice = iota
	yes
	no
)

func (c *choice) set(on bool) {
	if *c = no; on {
		*c = yes
	}
}

// settings is the options of read_csv.
type settings struct {
	text.Settings
	delim                          string
	quoteMark, escapeMark, decimal byte
	header, units, blankRows       choice
	skip, footer                   int // -1 unless given
	givenNames, nulls              []string
	raw, pad                       bool
}

func newSettings(options file.Options) (*settings, error) {
	s := &settings{quoteMark: '"', skip: -1, footer: -1}
	character := func(target *byte, allowed string, expected file.Expected) func(vector.Value) error {
		return file.Text(func(value string) error {
			if len(value) != 1 || !strings.Contains(allowed, value) {
				return expected
			}
			*target = value[0]
			return nil
		})
	}
	setters := s.Setters()
	setters["delim delimiter sep"] = delimiterSetter(&s.delim)
	setters["quote"] = func(value vector.Value) error {
		if s.quoteMark = noQuote; value.Identical(vector.StringValue("")) {
			return nil
		}
		return character(&s.quoteMark, "\"'`|~^", "one character such as '\"', or '' for none")(value)
	}
	setters["escape"] = character(&s.escapeMark, "\\\"'", `'\\' or the quote`)
	setters["decimal decimal_separator"] = character(&s.decimal, ".,", "'.' or ','")
	setters["header"] = file.Flag(s.header.set)
	setters["units"] = file.Flag(s.units.set)
	setters["blank_rows"] = file.Flag(s.blankRows.set)
	setters["raw"] = file.Flag(func(on bool) { s.raw = on })
	setters["pad null_padding"] = file.Flag(func(on bool) { s.pad = on })
	setters["skip"] = file.Count(&s.skip)
	setters["footer"] = file.Count(&s.footer)
	setters["names"] = file.Texts(&s.givenNames)
	setters["null nullstr"] = file.Texts(&s.nulls)
	return s, options.Apply(setters)
}

func delimiterSetter(target *string) func(vector.Value) error {
	return file.Text(func(value string) error {
		if *target = value; value == `\t` || value == "tab" {
			*target = "\t"
		}
		if value == "" || strings.ContainsAny(value, "\r\n\"") || len(value) == 1 && value[0] > 0x7F {
			return file.Expected("one or more characters other than a quote or a line break")
		}
		return nil
	})
}

type table struct {
	*text.Table
	fields []vector.Field
}

// Read returns the rows of delimited files, whose columns are matched by name.
func Read(input file.Input) (file.Table, error) { return read(input, text.ChunkSize) }

func read(input file.Input, chunkSize int64) (file.Table, error) {
	s, err := newSettings(input.Options)
	if err != nil {
		return nil, err
	}
	layouts, err := s.findLayouts(input)
	if err != nil {
		return nil, err
	}
	t := &table{Table: &text.Table{
		ChunkSize: chunkSize, OnlyEmpty: s.nulls != nil,
		NewSplitter: func() text.Splitter { return &splitter{layouts: layouts} },
	}}
	var names file.Names
	for _, l := range layouts {
		if len(s.givenNames) > len(l.names) {
			return nil, l.part.File.Errorf(0, "option names has %d names, but the file has %d columns", len(s.givenNames), len(l.names))
		}
		copy(l.names, s.givenNames)
		places := names.Place(l.names)
		l.fields = slices.Repeat([]int{-1}, len(names.List))
		for field, place := range places {
			l.fields[place] = field
		}
		t.Parts = append(t.Parts, l.part)
	}
	// A chunk of a wide table still needs enough rows to be worth a vector for each column.
	t.ChunkSize *= int64(min(1+len(names.List)/128, 32))
	numerals := numerals(layouts)
	declared, err := s.Declared(names.List, numerals)
	if err != nil {
		return nil, err
	}
	namedDates, dates := s.Dates()
	guessed := slices.Concat(namedDates, numerals.Numbers(), dates, []text.Reading{text.AsBoolean, text.AsText})
	t.Columns = make([]text.Column, len(names.List))
	for i, name := range names.List {
		if t.Columns[i].Name = name; input.Wanted(name) {
			if t.Columns[i].Readings = declared[i]; declared[i] == nil {
				t.Columns[i].Readings = guessed
			}
		}
	}
	if err := t.Settle(input.Resources); err != nil {
		t.Close()
		return nil, err
	}
	for i, name := range names.List {
		t.fields = append(t.fields, vector.Field{Name: name, Type: t.Columns[i].Type()})
	}
	return t, nil
}

// findLayouts returns the layouts of the files that are not empty.
func (s *settings) findLayouts(input file.Input) ([]*layout, error) {
	layouts := make([]*layout, len(input.Files))
	err := input.For(len(layouts), func(_, i int) error {
		decoded, err := s.Decode(input.Spooler, input.Files[i])
		if err != nil {
			return err
		}
		if layouts[i], err = s.findLayout(decoded); layouts[i] != nil {
			layouts[i].part.Index = i
		}
		return err
	})
	if layouts = slices.DeleteFunc(layouts, func(l *layout) bool { return l == nil }); err == nil && len(layouts) == 0 {
		return nil, input.Files[0].Errorf(0, "the file is empty, so it has no columns")
	}
	return layouts, err
}

// numerals settles how to read 1,234 and 1.234, which either notation allows: by the option, else by
// the other numbers of the samples, else by the delimiter, since spreadsheets that write decimal
// commas separate with semicolons.
func numerals(layouts []*layout) text.Numerals {
	first, points, commas := layouts[0], 0, 0
	for _, l := range layouts {
		points, commas = points+l.points, commas+l.commas
	}
	switch delimiter := first.delimiter; {
	case first.decimal != 0:
		return text.Numerals{Mark: first.decimal, Only: true}
	case delimiter == ",":
		return text.Numerals{Mark: '.', CommaDoubt: commas > 0}
	case commas > 0 && points == 0:
		return text.Numerals{Mark: ','}
	case commas == 0 && points > 0:
		return text.Numerals{Mark: '.'}
	case delimiter == ";":
		return text.Numerals{Mark: ',', PointDoubt: true, CommaDoubt: points > 0}
	}
	return text.Numerals{Mark: '.', PointDoubt: commas > 0, CommaDoubt: true}
}

func (t *table) Fields() []vector.Field { return t.fields }

func (t *table) Scan(_ scan.Resources, request scan.Request, include func(int) bool) (file.Scan, error) {
	return t.Table.Scan(request.Columns, include)
}
