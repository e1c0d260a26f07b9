package ast

// CreateTable has Columns, or Query with perhaps Columns that have only names.
type CreateTable struct {
	At
	Name                              *Name
	OrReplace, Temporary, IfNotExists bool
	Columns                           []*ColumnDef
	Keys                              []Key // those written on a column too
	Query                             *Query
}

// ColumnDef defines a column.
type ColumnDef struct {
	At
	Name        string
	Type        *Type
	NotNull     bool
	Default     Expr   // or nil
	DefaultText string // Default as SQL that parser.ParseExpr reads
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	At
	Primary bool
	Columns []Ident
}

// CreateView is CREATE VIEW.
type CreateView struct {
	At
	Name                              *Name
	OrReplace, Temporary, IfNotExists bool
	Columns                           []Ident
	Query                             *Query
	Text                              string // Query as SQL that parser.Parse reads
}

// CreateIndex is CREATE [UNIQUE] INDEX.
type CreateIndex struct {
	At
	Name                Ident
	Table               *Name
	Unique, IfNotExists bool
	Columns             []IndexColumn
}

// IndexColumn is a key of an index.
type IndexColumn struct {
	Name Ident
	Desc bool
}

// ObjectKind is what DROP removes.
type ObjectKind uint8

// The kinds of object.
const (
	TableObject ObjectKind = iota
	ViewObject
	IndexObject
)

func (k ObjectKind) String() string { return [...]string{"TABLE", "VIEW", "INDEX"}[k] }

// Drop is DROP TABLE, VIEW or INDEX.
type Drop struct {
	At
	Kind     ObjectKind
	Name     *Name
	IfExists bool
	Table    *Name // of DROP INDEX i ON t, else nil
}

// AddColumns is ALTER TABLE ... ADD COLUMN.
type AddColumns struct {
	At
	Table   *Name
	Columns []*ColumnDef
}

// DropColumns is ALTER TABLE ... DROP COLUMN.
type DropColumns struct {
	At
	Table    *Name
	IfExists bool
	Columns  []Ident
}

// RenameColumn is ALTER TABLE ... RENAME COLUMN.
type RenameColumn struct {
	At
	Table    *Name
	Old, New Ident
}

// RenameTable is ALTER TABLE ... RENAME TO.
type RenameTable struct {
	At
	Table, New *Name
}

// Insert is INSERT INTO or INSERT OVERWRITE. With VALUES, the body of Query is a *Values, whose
// cells may be *Default. DEFAULT VALUES has a nil Query.
type Insert struct {
	At
	Table     *Name
	Overwrite bool
	Columns   []Ident
	Query     *Query
}

// Update is UPDATE.
type Update struct {
	At
	Table *Table
	Set   []Assignment
	Where Expr // or nil
}

// Assignment is Column = Value, where Value may be *Default.
type Assignment struct {
	Column Ident
	Value  Expr
}

// Delete is DELETE. TRUNCATE is a Delete with no Where.
type Delete struct {
	At
	Table *Table
	Where Expr // or nil
}

// Begin is BEGIN or START TRANSACTION.
type Begin struct {
	At
	ReadOnly bool
}

// Commit is COMMIT.
type Commit struct{ At }

// Rollback is ROLLBACK.
type Rollback struct{ At }

// Copy is COPY (Query) TO 'Path' (Options). COPY t is parsed as COPY (SELECT * FROM t).
type Copy struct {
	At
	Query   *Query
	Path    string
	Options []Option
}

// Set is SET Name = Value. Name may hold dots; Value is the text without its quotes.
type Set struct {
	At
	Name  Ident
	Value string
}

// ShowTables is SHOW TABLES [LIKE 'Pattern'].
type ShowTables struct {
	At
	Pattern string
}

// ShowFunctions is SHOW FUNCTIONS [LIKE 'Pattern'].
type ShowFunctions struct {
	At
	Pattern string
}

// Describe is DESCRIBE of either a table or a query. DESCRIBE 'f' describes SELECT * FROM 'f'.
type Describe struct {
	At
	Table *Name
	Query *Query
}

// Explain is EXPLAIN [ANALYZE].
type Explain struct {
	At
	Analyze bool
	Command Command
}

// Vacuum is VACUUM.
type Vacuum struct{ At }

func (*Query) command()         {}
func (*CreateTable) command()   {}
func (*CreateView) command()    {}
func (*CreateIndex) command()   {}
func (*Drop) command()          {}
func (*AddColumns) command()    {}
func (*DropColumns) command()   {}
func (*RenameColumn) command()  {}
func (*RenameTable) command()   {}
func (*Insert) command()        {}
func (*Update) command()        {}
func (*Delete) command()        {}
func (*Begin) command()         {}
func (*Commit) command()        {}
func (*Rollback) command()      {}
func (*Copy) command()          {}
func (*Set) command()           {}
func (*ShowTables) command()    {}
func (*ShowFunctions) command() {}
func (*Describe) command()      {}
func (*Explain) command()       {}
func (*Vacuum) command()        {}
