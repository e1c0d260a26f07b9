package function

// Most kernels are made here, from a Go function of one row. They all treat failure alike: the row
// becomes null, the rest of the batch is computed, and the first error is returned. So the try_
// form of any function is the same kernel with its error dropped.
//
// What makes a kernel says go:noinline. The compiler inlines nothing into the copy of a closure that
// it makes by inlining, so every row would pay for calls such as IsNull.

import (
	"errors"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Limits on what functions may build. A batch is bounded too, as it holds thousands of values.
const (
	maxTextBytes     = 256 << 20
	maxBatchBytes    = 1 << 30
	maxArrayElements = 1 << 25
)

// errNull is returned for a row whose result is null.
var errNull = errors.New("the result is null")

var (
	errDivideByZero = sqlerr.New(sqlerr.Data, "division by zero").WithHint("try_divide and try_mod give NULL instead")
	errTextTooLong  = sqlerr.New(sqlerr.Limit, "the result passes the limit of %d MB for a value, or %d MB for a batch of rows", maxTextBytes>>20, maxBatchBytes>>20)
	errArrayTooLong = sqlerr.New(sqlerr.Limit, "the result passes the limit of %d array elements in a batch of rows", maxArrayElements)
)

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.Data, format, args...)
}

func overflow(t vector.Type) error {
	return invalid("overflow: the result is out of range for %s", typeName(t))
}

// code is a kernel and what is known of it.
type code struct {
	kernel                           Kernel
	neverFails, seesNulls, seesCodes bool
}

// total marks code that returns no error, errNull aside.
func (c code) total() code {
	c.neverFails = true
	return c
}

// withNulls marks code that is given the rows in which an argument is null.
func (c code) withNulls() code {
	c.seesNulls = true
	return c
}

// withCodes marks code that accepts coded text.
func (c code) withCodes() code {
	c.seesCodes = true
	return c
}

func (c code) bound(result vector.Type, params ...vector.Type) *Bound {
	return &Bound{Params: params, Result: result, Kernel: c.kernel, NeverFails: c.neverFails, SeesNulls: c.seesNulls, SeesCodes: c.seesCodes}
}

// failures keeps the first error of a batch.
type failures struct{ first error }

// add records that row i failed, and reports whether the batch must stop.
func (f *failures) add(out *vector.Vector, i int, err error) (stop bool) {
	out.SetNull(i)
	if errors.Is(err, errNull) {
		return false
	}
	if stop = !isValueError(err); stop || f.first == nil {
		f.first = err
	}
	return stop
}

func isValueError(err error) bool {
	e, ok := errors.AsType[*sqlerr.Error](err)
	return ok && e.Kind == sqlerr.Data
}

func ignoreFailures(kernel Kernel) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		if err := kernel(args, out); err != nil && !isValueError(err) {
			return err
		}
		return nil
	}
}

// whole is the code for a function of whole vectors that cannot fail.
func whole(f func(args []*vector.Vector, out *vector.Vector)) code {
	return code{neverFails: true, kernel: func(args []*vector.Vector, out *vector.Vector) error {
		f(args, out)
		return nil
	}}
}

// each1 is the code for a function of one value that cannot fail.
//
//go:noinline
func each1[A, R vector.Scalar](f func(A) R) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		results := vector.Values[R](out)
		for i, a := range vector.Values[A](args[0]) {
			if !out.IsNull(i) {
				results[i] = f(a)
			}
		}
	})
}

// each2 is the code for a function of two values that cannot fail.
//
//go:noinline
func each2[A, B, R vector.Scalar](f func(A, B) R) code {
	return whole(func(args []*vector.Vector, out *vector.Vector) {
		b, results := vector.Values[B](args[1]), vector.Values[R](out)
		for i, a := range vector.Values[A](args[0]) {
			if !out.IsNull(i) {
				results[i] = f(a, b[i])
			}
		}
	})
}

// row is one row of the arguments.
type row struct {
	args []*vector.Vector
	i    int
}

func (r row) has(arg int) bool             { return arg < len(r.args) }
func (r row) null(arg int) bool            { return r.args[arg].IsNull(r.i) }
func (r row) word(arg int) int64           { return r.args[arg].Words[r.i] }
func (r row) int(arg int) int              { return int(r.word(arg)) }
func (r row) float(arg int) float64        { return r.args[arg].Floats()[r.i] }
func (r row) text(arg int) string          { return r.args[arg].Text(r.i) }
func (r row) unscaled(arg int) vector.Wide { return r.args[arg].Unscaled(r.i) }
func (r row) scale(arg int) int            { return int(r.args[arg].Type.Scale) }

func (r row) intOr(arg, absent int) int {
	if r.has(arg) {
		return r.int(arg)
	}
	return absent
}

func (r row) textOr(arg int, absent string) string {
	if r.has(arg) {
		return r.text(arg)
	}
	return absent
}

// forRows calls f for each row that is not yet null.
func forRows(args []*vector.Vector, out *vector.Vector, f func(row) error) error {
	var failed failures
	for i := range out.Len() {
		if out.IsNull(i) {
			continue
		}
		if err := f(row{args, i}); err != nil && failed.add(out, i, err) {
			break
		}
	}
	return failed.first
}

// perRow is the code for a function of any arguments, which may fail or return errNull.
//
//go:noinline
func perRow[R vector.Scalar](f func(row) (R, error)) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		results := vector.Values[R](out)
		return forRows(args, out, func(r row) (err error) {
			results[r.i], err = f(r)
			return err
		})
	}}
}

// perRowDecimal is perRow for a function that gives an unscaled decimal, whose precision is checked.
//
//go:noinline
func perRowDecimal(f func(row) (vector.Wide, error)) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		return forRows(args, out, func(r row) error {
			result, err := f(r)
			if err == nil && !vector.FitsPrecision(result, int(out.Type.Precision)) {
				return overflow(out.Type)
			}
			out.SetUnscaled(r.i, result)
			return err
		})
	}}
}

// perRowText is perRow for a function that appends its result to a buffer.
//
//go:noinline
func perRowText(f func(buf []byte, r row) ([]byte, error)) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		var arena vector.Arena
		var failed failures
		total := 0
		for i := range out.Texts {
			if out.IsNull(i) {
				continue
			}
			text, err := f(arena.Spare(), row{args, i})
			if total += len(text); err == nil && (len(text) > maxTextBytes || total > maxBatchBytes) {
				err = errTextTooLong
			}
			if err == nil {
				out.Texts[i] = arena.String(text)
			} else if failed.add(out, i, err) {
				break
			}
		}
		return failed.first
	}}
}

// perRowArray is perRow for a function that appends the elements of its result to a vector.
//
//go:noinline
func perRowArray(f func(elements *vector.Vector, r row) error) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		elements := out.Elements()
		return forRows(args, out, func(r row) error {
			start := elements.Len()
			err := f(elements, r)
			if elements.Len() > maxArrayElements {
				return errArrayTooLong
			}
			out.SetSpan(r.i, start, elements.Len())
			return err
		})
	}}
}

// checked is the code for arithmetic that seldom fails. loop computes every row, null or not, and
// says only whether any failed; just then are the rows tried one by one.
//
//go:noinline
func checked[T int64 | float64](loop func(a, b, out []T) (failed bool), failure func(b T, result vector.Type) error) code {
	return code{kernel: func(args []*vector.Vector, out *vector.Vector) error {
		a, b, results := vector.Values[T](args[0]), vector.Values[T](args[len(args)-1]), vector.Values[T](out)
		if !loop(a, b, results) {
			return nil
		}
		return forRows(args, out, func(r row) error {
			if loop(a[r.i:r.i+1], b[r.i:r.i+1], results[r.i:r.i+1]) {
				return failure(b[r.i], out.Type)
			}
			return nil
		})
	}}
}

// orQuickly returns c, preceded by a loop for the usual values that reports whether it met no others.
//
//go:noinline
func (c code) orQuickly(loop func(args []*vector.Vector, out *vector.Vector) (done bool)) code {
	general := c.kernel
	c.kernel = func(args []*vector.Vector, out *vector.Vector) error {
		if loop(args, out) {
			return nil
		}
		return general(args, out)
	}
	return c
}

// identity copies its first argument, whose layout is the result's.
var identity = whole(func(args []*vector.Vector, out *vector.Vector) { pass(args[0], out) }).withCodes()

// pass makes out hold the values of src, and keeps the type and the nulls that out has.
func pass(src, out *vector.Vector) {
	if src.Dict == nil && src.InWords() { // a view would cost out its storage
		copy(out.Words, src.Words)
		out.AddNulls(src)
		return
	}
	out.AddNulls(src)
	t, nulls := out.Type, out.Nulls
	out.View(src, 0, src.Len())
	out.Type, out.Nulls = t, nulls
}

// constantCode gives the same value for every row.
func constantCode(value vector.Value) code {
	return whole(func(_ []*vector.Vector, out *vector.Vector) { out.Fill(value, out.Len()) }).withNulls().withCodes()
}

// apply runs a function on n rows. Rows that fail are null in the result, which comes with the error.
func apply(function *Bound, n int, args ...*vector.Vector) (*vector.Vector, error) {
	out := new(vector.Vector)
	return out, function.Apply(args, n, out)
}

// Apply resets out to the function of n rows. It may replace coded text in args by its decoding.
func (function *Bound) Apply(args []*vector.Vector, n int, out *vector.Vector) error {
	out.Reset(function.Result, n)
	for i, arg := range args {
		if arg.Dict != nil && !function.SeesCodes {
			args[i] = arg.Flat(new(vector.Vector))
		}
		if !function.SeesNulls {
			out.AddNulls(arg)
		}
	}
	return function.Kernel(args, out)
}

// Evaluate computes a function of values that have its parameter types.
func Evaluate(function *Bound, values ...vector.Value) (vector.Value, error) {
	if function.Uses > 0 {
		values = values[:function.Uses]
	}
	args := make([]*vector.Vector, len(values))
	for i, value := range values {
		args[i] = vector.Constant(value, 1)
	}
	out, err := apply(function, 1, args...)
	if err != nil {
		return vector.Value{}, err
	}
	return out.Value(0), nil
}

// orFail turns the results of a conversion into those of a function of a row.
func orFail[T any](value T, ok bool, failure error) (T, error) {
	if ok {
		return value, nil
	}
	return value, failure
}
