package spark

import (
	"cmp"
	"context"
	"database/sql/driver"
	"io"

	"github.com/winsql/winsql/internal/sqldriver"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/spark/connect"
)

type conn struct {
	session     *connect.Session
	ownsSession bool
}

var _ interface {
	driver.Conn
	driver.NamedValueChecker
	driver.Pinger
} = (*conn)(nil)

func (c *conn) Close() error {
	if c.ownsSession {
		return c.session.Close()
	}
	return nil
}

func (c *conn) Ping(ctx context.Context) error {
	ping, err := c.prepare("SELECT 1")
	if err == nil {
		_, err = ping.ExecContext(ctx, nil)
	}
	return err
}

// CheckNamedValue lets every argument through, to be converted once, straight to a SQL value.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (*conn) Begin() (driver.Tx, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "a transaction cannot run on a Spark cluster")
}

func (c *conn) Prepare(text string) (driver.Stmt, error) { return c.prepare(text) }

func (c *conn) prepare(text string) (stmt, error) {
	script, err := connect.Prepare(text)
	return stmt{c.session, script}, err
}

// stmt is a parsed script. The server knows nothing of it until it runs.
type stmt struct {
	session *connect.Session
	script  []connect.Statement
}

func (stmt) Close() error { return nil }

// NumInput leaves the counting to sqldriver.Bind, whose errors are typed.
func (stmt) NumInput() int { return -1 }

func (s stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), sqldriver.Unnamed(args))
}

func (s stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), sqldriver.Unnamed(args))
}

// ExecContext cannot count rows, as Spark does not say how many a statement changed.
func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	last, err := s.run(ctx, args)
	if err == nil {
		err = finish(last)
	}
	return driver.ResultNoRows, err
}

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	last, err := s.run(ctx, args)
	if err != nil {
		return nil, err
	}
	if last == nil {
		return nil, sqlerr.New(sqlerr.Syntax, "the text holds no statement")
	}
	return &rows{sqldriver.Rows{Fields: last.Fields}, last}, nil
}

// run runs the script up to its first failure, and leaves the result of its last statement unread.
func (s stmt) run(ctx context.Context, args []driver.NamedValue) (last *connect.Result, err error) {
	defer sqlerr.Recover(&err)
	params, err := sqldriver.Bind(nil, s.script, args)
	if err != nil {
		return nil, err
	}
	for _, statement := range s.script {
		if err := finish(last); err != nil {
			return nil, err
		}
		n := len(statement.Params)
		if last, err = s.session.Run(ctx, statement, params[:n]); err != nil {
			return nil, err
		}
		params = params[n:]
	}
	return last, nil
}

// finish reads a result, if any, to its end, which closes it.
func finish(result *connect.Result) error {
	for result != nil {
		if batch, err := result.Next(); batch == nil {
			return err
		}
	}
	return nil
}

type rows struct {
	sqldriver.Rows
	result *connect.Result
}

func (r *rows) Next(dest []driver.Value) error {
	for !r.Take(dest) {
		if r.Spent() {
			batch, err := r.result.Next()
			if batch == nil {
				return cmp.Or(err, io.EOF)
			}
			r.Load(batch)
		}
		r.Convert()
	}
	return nil
}

func (r *rows) Close() error {
	r.result.Close()
	return nil
}
