package frame

import (
	"database/sql/driver"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// Value is a Column, or a Go value that stands for a constant as in [Lit]. A string is text.
type Value = any

// Lit returns a constant: nil, a bool, a number, a string, bytes, a time.Time, a time.Duration, a
// driver.Valuer, or a pointer to or a slice of these. A Column is returned as it is.
func Lit(value Value) Column {
	switch value := value.(type) {
	case Column:
		return value
	case Case:
		return value.Column
	case time.Duration:
		return Column{expr: &ast.Interval{From: ast.Day, To: ast.Second, Amount: value.Microseconds()}}
	}
	converted, err := driver.DefaultParameterConverter.ConvertValue(value)
	if list := reflect.ValueOf(value); err != nil && list.Kind() == reflect.Slice {
		elements := make([]Value, list.Len())
		for i := range elements {
			elements[i] = list.Index(i).Interface()
		}
		return Call("array", elements...)
	}
	if err != nil {
		return Column{err: sqlerr.New(sqlerr.Type, "a %T cannot be a constant: %w", value, err)}
	}
	switch value := converted.(type) {
	case nil:
		return literal(ast.NullLit, "")
	case bool:
		return literal(ast.BoolLit, strconv.FormatBool(value))
	case int64:
		return literal(ast.IntegerLit, strconv.FormatInt(value, 10))
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return Lit(strconv.FormatFloat(value, 'g', -1, 64)).Cast("double")
		}
		return literal(ast.DoubleLit, strconv.FormatFloat(value, 'g', -1, 64))
	case string:
		return literal(ast.StringLit, value)
	case []byte:
		return literal(ast.BinaryLit, string(value))
	case time.Time:
		return literal(ast.TimestampLit, value.UTC().Format("2006-01-02 15:04:05.999999"))
	}
	return Column{err: sqlerr.New(sqlerr.Type, "a %T cannot be a constant", value)}
}

// Date returns a DATE constant.
func Date(year int, month time.Month, day int) Column {
	return literal(ast.DateLit, time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
}

// Months returns an interval of n calendar months. For other intervals use a time.Duration.
func Months(n int) Column {
	return Column{expr: &ast.Interval{From: ast.Month, To: ast.Month, Amount: int64(n)}}
}

func literal(kind ast.LiteralKind, text string) Column {
	return Column{expr: &ast.Literal{Kind: kind, Text: text}}
}
