package connect

import (
	"context"
	"errors"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/parser"
	"github.com/winsql/winsql/parser/ast"
	"github.com/winsql/winsql/spark/internal/wire"
	"github.com/winsql/winsql/spark/lower"
)

// Statement is a parsed statement. It is safe for concurrent use.
type Statement struct {
	ast.Statement
	script string
}

// Parameters returns Params and Numbered.
func (s Statement) Parameters() (names []string, numbered bool) { return s.Params, s.Numbered }

// Prepare parses a script, and refuses it whole if a statement cannot run on a cluster. Its
// errors, and those of its statements, give lines and columns of the script.
func Prepare(script string) ([]Statement, error) {
	parsed, err := parser.Parse(script)
	if err != nil {
		return nil, err
	}
	statements := make([]Statement, len(parsed))
	for i, statement := range parsed {
		if _, err := lower.New(statement.Command, nil).SQL(); err != nil {
			return nil, sqlerr.Locate(err, script)
		}
		statements[i] = Statement{statement, script}
	}
	return statements, nil
}

// Run runs a statement with a value for each of its Params. The caller closes the result. If ctx
// ends first, the job is stopped on the server.
func (s *Session) Run(ctx context.Context, statement Statement, params []vector.Value) (*Result, error) {
	if len(params) != len(statement.Params) {
		return nil, sqlerr.New(sqlerr.Query, "expected %d arguments, got %d", len(statement.Params), len(params))
	}
	arguments := make(map[string]*wire.Expression, len(params))
	for i, value := range params {
		literal, err := literalOf(value)
		if err != nil {
			return nil, err
		}
		arguments[lower.ParamName(i+1)] = &wire.Expression{Literal: literal}
	}
	if create, ok := statement.Command.(*ast.CreateTable); ok && create.Temporary {
		s.mu.Lock()
		s.cached[ast.SQL(create.Name)] = true
		s.mu.Unlock()
	}
	for lowered := lower.New(statement.Command, params); ; {
		text, err := lowered.SQL()
		if err != nil {
			return nil, statement.locate(err)
		}
		result, err := s.execute(ctx, statement, sqlPlan(text, arguments))
		var refused *serverError
		if !errors.As(err, &refused) || !lowered.Retry(refused.message) {
			return result, statement.locate(err)
		}
	}
}

func (s *Session) execute(ctx context.Context, statement Statement, plan *wire.Plan) (*Result, error) {
	switch statement.Command.(type) {
	case *ast.Query, *ast.Explain, *ast.Describe, *ast.ShowTables, *ast.ShowFunctions:
		return s.query(ctx, statement, plan)
	}
	if err := s.command(ctx, plan); err != nil {
		return nil, err
	}
	return &Result{err: errDone}, nil
}

func sqlPlan(text string, arguments map[string]*wire.Expression) *wire.Plan {
	return &wire.Plan{Root: &wire.Relation{Sql: &wire.Relation_SQL{Query: text, Arguments: arguments}}}
}

func literalOf(v vector.Value) (*wire.Literal, error) {
	literal := new(wire.Literal)
	switch t := v.Type; {
	case v.Null:
		literal.Value = &wire.Literal_Null{Null: &wire.DataType{Kind: &wire.DataType_Null{Null: &wire.Empty{}}}}
	case t.Kind == vector.Boolean:
		literal.Value = &wire.Literal_Boolean{Boolean: v.Word != 0}
	case t.IsInteger():
		literal.Value = &wire.Literal_Long{Long: v.Word}
	case t.Kind == vector.Double:
		literal.Value = &wire.Literal_Double{Double: v.Float()}
	case t.Kind == vector.Decimal:
		decimal := &wire.Literal_Decimal{Value: v.String(), Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale))}
		literal.Value = &wire.Literal_Decimal_{Decimal: decimal}
	case t.Kind == vector.String:
		literal.Value = &wire.Literal_Text{Text: v.Text}
	case t.Kind == vector.Binary:
		literal.Value = &wire.Literal_Binary{Binary: []byte(v.Text)}
	case t.Kind == vector.Date:
		literal.Value = &wire.Literal_Date{Date: int32(v.Word)}
	case t.Kind == vector.Timestamp:
		literal.Value = &wire.Literal_Timestamp{Timestamp: v.Word}
	case t.CountsMonths():
		literal.Value = &wire.Literal_Months{Months: int32(v.Word)}
	case t.Kind == vector.Interval:
		literal.Value = &wire.Literal_Microseconds{Microseconds: v.Word}
	default:
		return nil, sqlerr.New(sqlerr.Unsupported, "a parameter of type %s cannot run on a Spark cluster", t)
	}
	return literal, nil
}
