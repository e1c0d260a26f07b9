package gotype

import (
	"fmt"
	"strings"
	"time"

	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
)

// TypeName returns the name of a column's type for database/sql. As is the custom there, a
// decimal has no precision in its name; the types inside a struct or an array do.
func TypeName(t vector.Type) string {
	if t.Kind == vector.Decimal {
		return "DECIMAL"
	}
	return spell(t)
}

func spell(t vector.Type) string {
	switch t.Kind {
	case vector.Array:
		return "ARRAY<" + spell(t.Element()) + ">"
	case vector.Struct:
		fields := make([]string, len(t.Fields()))
		for i, field := range t.Fields() {
			fields[i] = ast.QuoteName(field.Name) + ": " + spell(field.Type)
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	}
	return strings.ToUpper(t.String())
}

// Text returns what CAST(value AS STRING) gives for a value from database/sql, whose column's
// DatabaseTypeName is typeName. A null is "null".
func Text(value any, typeName string) string {
	t := &ast.Type{Name: typeName}
	switch value.(type) {
	case []any, map[string]any:
		if parsed, err := parser.ParseType(typeName); err == nil {
			t = parsed
		}
	}
	return text(value, t)
}

func text(value any, t *ast.Type) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case float64:
		return string(vector.AppendFloat(nil, value))
	case []byte:
		return string(value)
	case time.Time:
		if t.Name == "DATE" {
			return string(vector.AppendDate(nil, vector.FloorDiv(value.Unix(), 24*60*60)))
		}
		return string(vector.AppendTimestamp(nil, value.UnixMicro()))
	case []any:
		if t.Name == "ARRAY" && t.Elem != nil {
			for _, element := range value {
				parts = append(parts, text(element, t.Elem))
			}
			return "[" + strings.Join(parts, ", ") + "]"
		}
	case map[string]any:
		if len(t.Fields) == len(value) {
			seen := map[string]bool{}
			for _, field := range t.Fields {
				key := field.Name
				for seen[key] {
					key += repeatedName
				}
				seen[key] = true
				parts = append(parts, text(value[key], field.Type))
			}
			return "{" + strings.Join(parts, ", ") + "}"
		}
	}
	return fmt.Sprint(value)
}
