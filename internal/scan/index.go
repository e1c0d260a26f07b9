package scan

// Orderer is what the planner asks of an Indexed source.
type Orderer interface {
	// OrderBy finds an index that gives, in the order of keys, the rows in which each of the fixed
	// columns has one value. It finds none if such rows are usually so many that sorting is faster.
	OrderBy(fixed []int, keys []SortKey) (IndexOrder, bool)
}

// Indexed is a Source whose indexes can give rows in an order other than its own.
type Indexed interface {
	Source
	Orderer
	// ScanInOrder is Scan in an order that OrderBy found, with ties in the order of the source. The
	// request must bound each fixed column to one value; otherwise the rows come in any order.
	ScanInOrder(Resources, Request, IndexOrder) (Scan, error)
}

// SortKey is a column of a source to order by.
type SortKey struct {
	Column                int
	Descending, NullsLast bool
}

// IndexOrder is a way to walk an index. It holds for as long as the source's definition does.
type IndexOrder struct {
	Name     string // for people
	Index    int
	Fixed    int // how many of the index's keys, from the first, have one value
	Backward bool
}
