package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/vector"
)

// levels is a place in the nesting of a column: how many optional or repeated fields are above it,
// and how many of those are repeated.
type levels struct{ definition, repetition uint8 }

// node is a struct, an array or a leaf of a file's schema, without the groups that only wrap others.
type node struct {
	vector.Field
	children []*node
	present  uint8  // the definition level from which the value is not null
	slot     levels // those of the nearest array above, which say where the node has a value or a null

	// Of a leaf:
	element *format.SchemaElement
	chunk   int // its index in a row group
	convert conversion
}

// owns reports whether an entry with these levels, in any leaf below the node, is a new row of it.
func (n *node) owns(definition, repetition uint8) bool {
	return definition >= n.slot.definition && repetition <= n.slot.repetition
}

func (n *node) leaves(list []*node) []*node {
	if n.element != nil {
		return append(list, n)
	}
	for _, child := range n.children {
		list = child.leaves(list)
	}
	return list
}

// settle sets the types of the structs and arrays from those of the leaves.
func (n *node) settle() {
	names := make([]string, len(n.children))
	for i, child := range n.children {
		child.settle()
		names[i] = child.Name
	}
	switch n.Type.Kind {
	case vector.Array:
		n.Type = vector.ArrayOf(n.children[0].Type)
	case vector.Struct:
		fields := make([]vector.Field, len(names))
		for i, name := range file.Distinct(names) {
			fields[i] = vector.Field{Name: name, Type: n.children[i].Type}
		}
		n.Type = vector.StructOf(fields...)
	}
}

// schemaReader turns the list of schema elements, which is a tree in prefix order, into nodes.
type schemaReader struct {
	source   *source
	elements []format.SchemaElement
	leaves   int
}

// readSchema sets s.root and returns the number of leaves.
func (s *source) readSchema() (leaves int, err error) {
	if len(s.meta.Schema) > 3*file.MaxColumns {
		return 0, s.PastLimit(0, "the file has more than %d columns, which is the limit", file.MaxColumns)
	}
	r := schemaReader{source: s, elements: s.meta.Schema}
	if s.root, err = r.value(levels{}, levels{}, 0); err != nil {
		return 0, err
	}
	if s.root.Type.Kind != vector.Struct {
		return 0, errors.New("the schema has no columns")
	}
	restoreIntervals(s.root, s.meta.KeyValueMetadata)
	s.root.settle()
	return r.leaves, nil
}

// field reads the next element, which stands in a group at the given levels.
func (r *schemaReader) field(at, slot levels, depth int) (*node, error) {
	switch r.elements[0].RepetitionType.V {
	case format.Optional:
		at.definition++
	case format.Repeated:
		return r.array(r.elements[0].Name, at, slot, func(inner levels) (*node, error) { return r.value(inner, inner, depth) })
	}
	return r.value(at, slot, depth)
}

func (r *schemaReader) array(name string, at, slot levels, element func(inner levels) (*node, error)) (*node, error) {
	child, err := element(levels{at.definition + 1, at.repetition + 1})
	return &node{Field: vector.Field{Name: name, Type: vector.Array.Type()}, children: []*node{child}, present: at.definition, slot: slot}, err
}

// value reads the next element, whose own repetition is already counted in at.
func (r *schemaReader) value(at, slot levels, depth int) (*node, error) {
	if depth > 2*file.MaxDepth {
		return nil, r.source.PastLimit(0, "the columns are nested more than %d deep, which is the limit", file.MaxDepth)
	}
	element := &r.elements[0]
	r.elements = r.elements[1:]
	n := &node{Field: vector.Field{Name: element.Name}, present: at.definition, slot: slot}
	if element.NumChildren.V <= 0 {
		if !element.Type.Valid {
			return nil, errors.New("a group in the schema has no fields")
		}
		n.element, n.chunk = element, r.leaves
		n.Type, n.convert = conversionOf(element)
		r.leaves++
		return n, nil
	}
	if inner := &r.elements[0]; depth > 0 && isCollection(element) && element.NumChildren.V == 1 && inner.RepetitionType.V == format.Repeated {
		return r.array(element.Name, at, slot, func(at levels) (*node, error) {
			// Old writers repeat the element itself. The standard form wraps it in one more group.
			if inner.NumChildren.V != 1 || inner.Name == "array" || inner.Name == element.Name+"_tuple" {
				return r.value(at, at, depth+1)
			}
			r.elements = r.elements[1:]
			return r.field(at, at, depth+2)
		})
	}
	n.Type = vector.Struct.Type()
	for range element.NumChildren.V {
		child, err := r.field(at, slot, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

func isCollection(element *format.SchemaElement) bool {
	switch element.LogicalType.Value.(type) {
	case *format.ListType, *format.MapType:
		return true
	}
	converted, ok := element.ConvertedType.Get()
	return ok && (converted == deprecated.List || converted == deprecated.Map || converted == deprecated.MapKeyValue)
}
