// Package jsonl reads and writes JSON Lines and JSON arrays.
//
// Reading takes two passes, each in parallel. The first learns the shape of all the records. The
// second takes them apart into flat columns, one for each path, which package text gives their
// types. A scan puts the structs and arrays together again.
package jsonl

import (
	"bytes"
	"slices"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
	"github.com/winsql/winsql/internal/scan"
	"github.com/winsql/winsql/internal/vector"
)

// Recognize reports whether a file starts with an object or an array of objects.
func Recognize(start []byte) bool {
	rest, opened := bytes.CutPrefix(bytes.TrimLeft(start, space+"[\ufeff"), []byte("{"))
	rest = bytes.TrimLeft(rest, space)
	return opened && len(rest) > 0 && (rest[0] == '"' || rest[0] == '}')
}

type table struct {
	*text.Table
	fields []vector.Field
	tops   []*shape // by field
	shapes []*shape // by column of the text table
}

// Read returns the records of JSON files. Objects give a column for each key, and records of any
// other kind give the one column "value".
func Read(input file.Input) (file.Table, error) { return read(input, text.ChunkSize) }

func read(input file.Input, chunkSize int64) (file.Table, error) {
	var settings text.Settings
	if err := input.Options.Apply(settings.Setters()); err != nil {
		return nil, err
	}
	t := &table{Table: &text.Table{Parts: make([]text.Part, len(input.Files)), ChunkSize: chunkSize}}
	framings := make([]framing, len(input.Files))
	err := input.For(len(input.Files), func(_, i int) error {
		decoded, err := settings.Decode(input.Spooler, input.Files[i])
		if err == nil {
			t.Parts[i], framings[i], err = frame(decoded)
			t.Parts[i].Index = i
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	root, rowSize, err := t.survey(input.Resources, framings)
	if err != nil {
		return nil, err
	}
	names := []string{"value"}
	if t.tops = []*shape{root}; root.isStruct() {
		t.tops, names = root.fields, root.names()
	}
	if err := t.plan(root, names, &settings, input.Wanted); err != nil {
		return nil, err
	}
	// Every row has a cell in every column, however few keys it has.
	const maxCells = 1 << 20
	t.ChunkSize = min(t.ChunkSize, rowSize*int64(max(16, maxCells/len(t.shapes))))
	t.NewSplitter = func() text.Splitter {
		return &splitter{records: records{framings: framings}, root: root, shapes: t.shapes}
	}
	if err := t.Settle(input.Resources); err != nil {
		t.Close()
		return nil, err
	}
	for i, top := range t.tops {
		t.fields = append(t.fields, vector.Field{Name: names[i], Type: t.typeOf(top)})
	}
	return t, nil
}

// survey returns the shape of all the records, and their mean size.
func (t *table) survey(resources scan.Resources, framings []framing) (root *shape, rowSize int64, err error) {
	type seen struct {
		shape shape
		rows  int
	}
	surveyors := make([]surveyor, max(1, resources.Threads))
	for i := range surveyors {
		surveyors[i].framings = framings
	}
	root = new(shape)
	var rows, size int64
	shapes := 0
	walk := text.Walk[*seen]{
		Parts: t.Parts, ChunkSize: t.ChunkSize,
		Guess: func(worker, part int, data string) int { return surveyors[worker].Guess(part, data) },
		Read: func(worker int, window text.Window) (chunk *seen, used int, err error) {
			v, chunk := &surveyors[worker], new(seen)
			chunk.rows, used, err = v.each(window, func() error { return v.survey(&chunk.shape) })
			return chunk, used, err
		},
		Accept: func(place text.Chunk, chunk *seen) error {
			rows, size = rows+int64(chunk.rows), size+place.End-place.Start
			if shapes += root.merge(&chunk.shape, file.MaxColumns); shapes > file.MaxColumns || root.kinds&opaque != 0 {
				return t.Parts[place.Part].File.PastLimit(0, "the objects have more than %d different keys, which is the limit", file.MaxColumns)
			}
			return nil
		},
	}
	if err := walk.Run(resources); err != nil {
		return nil, 0, err
	}
	if rows == 0 {
		return nil, 0, t.Parts[0].File.Errorf(0, "the file is empty, so it has no columns")
	}
	return root, size / rows, nil
}

func (s *shape) names() []string {
	keys := make([]string, len(s.fields))
	for i, field := range s.fields {
		keys[i] = field.key
	}
	return file.Distinct(keys)
}

// plan makes the columns of the text table: each shape is followed by those below it.
func (t *table) plan(root *shape, names []string, settings *text.Settings, wanted func(string) bool) error {
	declared, err := settings.Declared(names, text.Numerals{Mark: '.'})
	if err != nil {
		return err
	}
	named, guessed := settings.Dates()
	asText := []text.Reading{text.AsText}
	asNumbers, asDates := slices.Concat(text.AsNumbers, asText), slices.Concat(named, guessed, asText)
	var labels []string
	var readings [][]text.Reading
	var add func(s *shape, label string, given []text.Reading, wanted bool)
	add = func(s *shape, label string, given []text.Reading, wanted bool) {
		switch {
		case !wanted:
			s.kinds, given = opaque, nil
		case given != nil:
			s.kinds = opaque
		case s.isStruct() || s.isArray():
			given = []text.Reading{text.AsInteger}
		case s.kinds == booleans:
			given = []text.Reading{text.AsBoolean}
		case s.kinds == texts:
			given = asDates
		case s.kinds&^texts == numbers:
			given = asNumbers
		default:
			given = asText
		}
		s.column, t.shapes = len(t.shapes), append(t.shapes, s)
		labels, readings = append(labels, label), append(readings, given)
		if s.isArray() {
			add(s.element, label, nil, true)
		} else if s.isStruct() {
			for _, field := range s.fields {
				add(field, label+"."+field.key, nil, true)
			}
		}
	}
	if root.isStruct() {
		t.shapes, labels, readings = []*shape{root}, []string{""}, [][]text.Reading{nil}
	}
	for i, top := range t.tops {
		add(top, names[i], declared[i], wanted(names[i]))
	}
	t.Columns = make([]text.Column, len(t.shapes))
	for i := range t.Columns {
		t.Columns[i].Name, t.Columns[i].Readings = labels[i], readings[i]
	}
	return nil
}

func (t *table) typeOf(s *shape) vector.Type {
	switch {
	case s.isArray():
		return vector.ArrayOf(t.typeOf(s.element))
	case s.isStruct():
		fields := make([]vector.Field, len(s.fields))
		for i, name := range s.names() {
			fields[i] = vector.Field{Name: name, Type: t.typeOf(s.fields[i])}
		}
		return vector.StructOf(fields...)
	}
	return t.Columns[s.column].Type()
}

func (t *table) Fields() []vector.Field { return t.fields }

func (t *table) Ascending(column int) bool {
	return t.fields[column].Type.Fields() == nil && t.Table.Ascending(t.tops[column].column)
}

func (t *table) Scan(_ scan.Resources, request scan.Request, include func(int) bool) (file.Scan, error) {
	var columns []int
	var types []vector.Type
	for _, field := range request.Columns {
		end := len(t.shapes)
		if field+1 < len(t.tops) {
			end = t.tops[field+1].column
		}
		for column := t.tops[field].column; column < end; column++ {
			columns = append(columns, column)
		}
		types = append(types, t.fields[field].Type)
	}
	flat, err := t.Table.Scan(columns, include)
	if err != nil {
		return nil, err
	}
	return &nestingScan{flat, types}, nil
}

// nestingScan makes structs and arrays of flat columns.
type nestingScan struct {
	file.Scan
	types []vector.Type
}

func (s *nestingScan) NewReader() scan.Reader {
	return &nestingReader{Reader: s.Scan.NewReader(), types: s.types}
}

type nestingReader struct {
	scan.Reader
	types []vector.Type
	flat  []*vector.Vector // the columns not yet used
	batch vector.Batch
}

func (r *nestingReader) Next() (*vector.Batch, error) {
	flat, err := r.Reader.Next()
	if flat == nil || err != nil {
		return nil, err
	}
	r.flat, r.batch = flat.Columns, vector.Batch{Columns: r.batch.Columns[:0], Len: flat.Len}
	for _, t := range r.types {
		r.batch.Columns = append(r.batch.Columns, r.nest(t))
	}
	return &r.batch, nil
}

func (r *nestingReader) nest(t vector.Type) *vector.Vector {
	own := r.flat[0]
	if r.flat = r.flat[1:]; t.Fields() == nil {
		return own
	}
	children := make([]*vector.Vector, len(t.Fields()))
	for i, field := range t.Fields() {
		children[i] = r.nest(field.Type)
	}
	nested := file.Nested(t, own.Len(), children)
	nested.AddNulls(own)
	if t.Kind == vector.Array {
		at := 0
		for row, length := range own.Words {
			if !own.IsNull(row) {
				nested.SetSpan(row, at, at+int(length))
				at += int(length)
			}
		}
	}
	return nested
}
