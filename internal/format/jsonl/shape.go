package jsonl

import (
	"fmt"
	"strings"

	"github.com/winsql/winsql/internal/format/file"
	"github.com/winsql/winsql/internal/format/text"
)

// kinds is a set of the kinds of JSON value. Null is not among them.
type kinds uint8

const (
	booleans kinds = 1 << iota
	numbers
	texts
	objects
	arrays
	opaque // objects with too many keys to be structs
)

// maxFields is the most keys that a nested object may have as a struct. One with more is a map from
// data, and is kept as JSON text.
const maxFields = 1000

// shape is everything that was seen at one path of the records.
type shape struct {
	key     string
	kinds   kinds
	fields  []*shape // of objects, in the order in which they first appear
	byKey   map[string]int
	element *shape // of arrays

	seenIn int // the last object that had this key
	column int // of the text table
}

// field returns the index of a key, or -1. Keys mostly repeat in order, so next is tried first.
func (s *shape) field(key string, next int) int {
	if next < len(s.fields) && s.fields[next].key == key {
		return next
	}
	if i, ok := s.byKey[key]; ok {
		return i
	}
	return -1
}

func (s *shape) add(field *shape) int {
	if s.byKey == nil {
		s.byKey = map[string]int{}
	}
	s.byKey[field.key], s.fields = len(s.fields), append(s.fields, field)
	return len(s.fields) - 1
}

// isStruct and isArray report whether a shape keeps its nesting. Any other shape is a single cell.
func (s *shape) isStruct() bool { return s.kinds == objects && len(s.fields) > 0 }
func (s *shape) isArray() bool  { return s.kinds == arrays }

// merge adds what another chunk saw, and returns how many shapes that added at most.
func (s *shape) merge(other *shape, limit int) (added int) {
	s.kinds |= other.kinds
	for i, field := range other.fields {
		at := s.field(field.key, i)
		if at < 0 {
			at, added = s.add(&shape{key: field.key}), added+1
		}
		added += s.fields[at].merge(field, maxFields)
	}
	if len(s.fields) > limit || s.kinds&opaque != 0 {
		added -= s.size() - 1
		s.kinds, s.fields, s.byKey, s.element = s.kinds|opaque, nil, nil, nil
	} else if other.element != nil {
		if s.element == nil {
			s.element, added = new(shape), added+1
		}
		added += s.element.merge(other.element, maxFields)
	}
	return added
}

func (s *shape) size() int {
	size := 1
	for _, field := range s.fields {
		size += field.size()
	}
	if s.element != nil {
		size += s.element.size()
	}
	return size
}

// surveyor is the first pass over the records, which checks them and learns their shape.
type surveyor struct {
	records
	objects int
}

func (v *surveyor) survey(s *shape) error {
	switch v.decoder.PeekKind() {
	case '{':
		s.kinds |= objects
		v.objects++
		object, next := v.objects, 0
		return v.members('}', func() error {
			key, err := v.scalar()
			if err != nil {
				return err
			}
			at := s.field(key, next)
			if at < 0 {
				at = s.add(&shape{key: strings.Clone(key)})
			}
			field := s.fields[at]
			if field.seenIn == object {
				return &text.Fault{Offset: v.offset(), Message: fmt.Sprintf("an object has the key %q twice", key), Hint: "remove one of them"}
			}
			if field.seenIn, next = object, at+1; len(s.fields) > 10*file.MaxColumns {
				return v.pastLimit("the objects have more than %d different keys, which is the limit", file.MaxColumns)
			}
			return v.survey(field)
		})
	case '[':
		if s.kinds |= arrays; s.element == nil {
			s.element = new(shape)
		}
		return v.members(']', func() error { return v.survey(s.element) })
	case '"':
		s.kinds |= texts
	case '0':
		s.kinds |= numbers
	case 't', 'f':
		s.kinds |= booleans
	}
	_, err := v.decoder.ReadValue()
	return err
}
