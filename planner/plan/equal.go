package plan

import (
	"hash/maphash"
	"slices"

	"github.com/winsql/winsql/internal/vector"
)

// Equal reports whether two expressions, either of which may be nil, always give the same value.
// A volatile call equals only itself.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *Constant:
		b, ok := b.(*Constant)
		return ok && a.Value.Identical(b.Value)
	case *Parameter:
		b, ok := b.(*Parameter)
		return ok && a.Index == b.Index
	case *It:
		_, ok := b.(*It)
		return ok
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Function.Name == b.Function.Name && !a.Function.Volatile &&
			a.Function.Result.Equal(b.Function.Result) && EqualLists(a.Args, b.Args)
	case *Logical:
		b, ok := b.(*Logical)
		return ok && a.Or == b.Or && EqualLists(a.Args, b.Args)
	case *Subquery:
		b, ok := b.(*Subquery)
		return ok && a.Subplan == b.Subplan && EqualLists(a.Args, b.Args)
	case *Coalesce:
		return equalOperands(a, b)
	case *Case:
		return equalOperands(a, b)
	case *Let:
		return equalOperands(a, b)
	}
	return false
}

func equalOperands[T Expr](a T, b Expr) bool {
	_, ok := b.(T)
	return ok && EqualLists(Operands(a), Operands(b))
}

// EqualLists reports whether two lists are Equal item by item.
func EqualLists(a, b []Expr) bool { return slices.EqualFunc(a, b, Equal) }

var hashSeed = maphash.MakeSeed()

// hashedParts bounds the cost of a hash, since callers look up every level of a deep expression.
const hashedParts = 32

// Hash returns the same number for lists of expressions that are Equal.
func Hash(exprs ...Expr) (hash uint64) {
	for _, e := range exprs {
		budget := hashedParts
		hash = mixExpr(hash, e, &budget)
	}
	return hash
}

func mixExpr(hash uint64, e Expr, budget *int) uint64 {
	*budget--
	switch e := e.(type) {
	case *Column:
		return vector.MixHash(hash, maphash.Comparable(hashSeed, e))
	case *Constant:
		if e.Value.Null {
			return hash
		}
		return vector.MixHash(hash, uint64(e.Value.Word)+e.Value.Wide.LowBits()+vector.HashText(e.Value.Text))
	case *Parameter:
		return vector.MixHash(hash, uint64(e.Index))
	case *Call:
		hash = vector.MixHash(hash, vector.HashText(e.Function.Name))
	}
	// Chains grow to the left, so the last operands tell their levels apart.
	for _, operand := range slices.Backward(Operands(e)) {
		if *budget <= 0 {
			break
		}
		hash = mixExpr(hash, operand, budget)
	}
	return hash
}

// ExprMap maps expressions that are Equal to one value. Its zero value is empty.
type ExprMap[V any] struct{ buckets map[uint64][]exprEntry[V] }

type exprEntry[V any] struct {
	key   Expr
	value V
}

// Get returns the value of e, or the zero value.
func (m *ExprMap[V]) Get(e Expr) (value V) {
	if m.buckets == nil {
		return value
	}
	for _, entry := range m.buckets[Hash(e)] {
		if Equal(entry.key, e) {
			return entry.value
		}
	}
	return value
}

// Add gives a value to e, unless it has one.
func (m *ExprMap[V]) Add(e Expr, value V) {
	if m.buckets == nil {
		m.buckets = map[uint64][]exprEntry[V]{}
	}
	hash := Hash(e)
	m.buckets[hash] = append(m.buckets[hash], exprEntry[V]{e, value})
}
