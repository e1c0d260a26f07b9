package parquet

import (
	"github.com/go-json-experiment/json"
	"github.com/parquet-go/parquet-go/format"

	"github.com/winsql/winsql/internal/vector"
)

// Parquet has no type for Spark's intervals. Spark stores them as integers and keeps its own schema,
// as JSON, under sparkSchemaKey. winsql does the same.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// sparkType is a type in that schema: a name, or an object for a struct or an array.
type sparkType struct {
	name string
	sparkNesting
}

type sparkNesting struct {
	Type         string       `json:"type"`
	Fields       []sparkField `json:"fields,omitzero"`
	ElementType  *sparkType   `json:"elementType,omitzero"`
	ContainsNull bool         `json:"containsNull,omitzero"`
}

type sparkField struct {
	Name     string    `json:"name"`
	Type     sparkType `json:"type"`
	Nullable bool      `json:"nullable"`
	Metadata struct{}  `json:"metadata"`
}

func (t sparkType) MarshalJSON() ([]byte, error) {
	if t.name != "" {
		return json.Marshal(t.name)
	}
	return json.Marshal(t.sparkNesting)
}

func (t *sparkType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.name)
	}
	return json.Unmarshal(data, &t.sparkNesting)
}

var sparkNames = map[vector.Kind]string{
	vector.TinyInt: "byte", vector.SmallInt: "short", vector.Int: "integer", vector.Null: "integer", vector.BigInt: "long",
	vector.Timestamp: "timestamp_ntz",
}

func sparkTypeOf(t vector.Type) (spark sparkType, hasInterval bool) {
	for _, field := range t.Fields() {
		child, has := sparkTypeOf(field.Type)
		if hasInterval = hasInterval || has; t.Kind == vector.Array {
			spark.ElementType, spark.ContainsNull = &child, true
		} else {
			spark.Fields = append(spark.Fields, sparkField{Name: field.Name, Type: child, Nullable: true})
		}
	}
	if t.Fields() != nil {
		spark.Type = t.Kind.String()
	} else if spark.name = sparkNames[t.Kind]; spark.name == "" {
		spark.name = t.String()
	}
	return spark, hasInterval || t.Kind == vector.Interval
}

// describeIntervals returns the metadata that a file of rows of type t needs, if any.
func describeIntervals(t vector.Type) ([]format.KeyValue, error) {
	spark, needed := sparkTypeOf(t)
	if !needed {
		return nil, nil
	}
	schema, err := json.Marshal(spark)
	return []format.KeyValue{{Key: sparkSchemaKey, Value: string(schema)}}, err
}

// restoreIntervals gives the leaves that are intervals their types. Metadata that cannot be read is
// only a writer's note, and leaves them integers.
func restoreIntervals(root *node, metadata []format.KeyValue) {
	for _, entry := range metadata {
		var spark sparkType
		if entry.Key == sparkSchemaKey && json.Unmarshal([]byte(entry.Value), &spark) == nil {
			spark.restore(root)
		}
	}
}

func (t *sparkType) restore(n *node) {
	switch {
	case t.ElementType != nil && len(n.children) == 1:
		t.ElementType.restore(n.children[0])
	case n.Type.IsInteger():
		for from := vector.Year; from <= vector.Second; from++ {
			for to := from; to <= vector.Second; to++ {
				if interval := vector.IntervalOf(from, to); interval.String() == t.name {
					n.Type = interval
				}
			}
		}
	case len(t.Fields) == len(n.children):
		for i, child := range n.children {
			if t.Fields[i].Name == child.Name {
				t.Fields[i].Type.restore(child)
			}
		}
	}
}
