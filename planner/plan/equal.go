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
			a.Function.Result.Equal(b.Function.Result) && (EqualLists(a.Args, b.Args) ||
			commutes(a) && commutes(b) && Equal(a.Args[0], b.Args[1]) && Equal(a.Args[1], b.Args[0]))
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

// commutes reports whether e is a call whose two arguments could change places.
func commutes(e Expr) bool {
	call, ok := e.(*Call)
	return ok && len(call.Args) == 2 && slices.Contains([]string{"+", "*", "=", "<>", "<=>", "&", "|", "^"}, call.Function.Name)
}

func equalOperands[T Expr](a T, b Expr) bool {
	_, ok := b.(T)
	return ok && EqualLists(Operands(a), Operands(b))
}

// EqualLists reports whether two lists are Equal item by item.
func EqualLists(a, b []Expr) bool { return slices.EqualFunc(a, b, Equal) }

var hashSeed = maphash.MakeSeed()

// Hash returns the same number for lists of expressions that are Equal.
func Hash(exprs ...Expr) (hash uint64) {
	var h hasher
	for _, e := range exprs {
		part, _ := h.hash(e)
		hash = vector.MixHash(hash, part)
	}
	return hash
}

// hasher remembers the hashes of large expressions, so that hashing every level of a deep one takes
// linear time.
type hasher struct{ known map[Expr]uint64 }

// rememberedWork is the number of parts that it is cheaper to remember than to hash again.
const rememberedWork = 16

func (h *hasher) hash(e Expr) (hash uint64, work int) {
	switch e := e.(type) {
	case *Column:
		return maphash.Comparable(hashSeed, e), 1
	case *Constant:
		if e.Value.Null {
			return 0, 1
		}
		return uint64(e.Value.Word) + e.Value.Wide.LowBits() + vector.HashText(e.Value.Text), 1
	case *Parameter:
		return uint64(e.Index), 1
	case *Call:
		hash = vector.HashText(e.Function.Name)
	}
	if known, ok := h.known[e]; ok {
		return known, 1
	}
	for _, operand := range Operands(e) {
		part, cost := h.hash(operand)
		if work += cost; commutes(e) {
			hash += vector.MixHash(1, part)
		} else {
			hash = vector.MixHash(hash+1, part)
		}
	}
	if work < rememberedWork {
		return hash, work + 1
	}
	if h.known == nil {
		h.known = map[Expr]uint64{}
	}
	h.known[e] = hash
	return hash, 1
}

// ExprMap maps expressions that are Equal to one value. Its zero value is empty.
type ExprMap[V any] struct {
	hasher
	buckets map[uint64][]exprEntry[V]
}

type exprEntry[V any] struct {
	key   Expr
	value V
}

// Get returns the value of e, or the zero value.
func (m *ExprMap[V]) Get(e Expr) (value V) {
	if m.buckets == nil {
		return value
	}
	hash, _ := m.hash(e)
	for _, entry := range m.buckets[hash] {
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
	hash, _ := m.hash(e)
	m.buckets[hash] = append(m.buckets[hash], exprEntry[V]{e, value})
}
