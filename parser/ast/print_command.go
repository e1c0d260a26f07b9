package ast

func (p *printer) command(command Command) {
	switch c := replaced(p, command).(type) {
	case *Query:
		p.query(c)
	case *CreateTable:
		p.createTable(c)
	case *CreateView:
		p.create("VIEW", c.Name, c.OrReplace, c.Temporary, c.IfNotExists)
		p.columns(c.Columns)
		p.write(" AS ")
		p.command(c.Query)
	case *CreateIndex:
		p.createIndex(c)
	case *Drop:
		p.write("DROP ", c.Kind.String(), " ")
		p.writeIf(c.IfExists, "IF EXISTS ")
		if p.name(c.Name); c.Table != nil {
			p.head(" ON ", c.Table, "")
		}
	case *AddColumns:
		p.head("ALTER TABLE ", c.Table, " ADD COLUMNS ")
		bracketed(p, c.Columns, p.columnDef)
	case *DropColumns:
		p.head("ALTER TABLE ", c.Table, " DROP COLUMNS")
		p.writeIf(c.IfExists, " IF EXISTS")
		p.columns(c.Columns)
	case *RenameColumn:
		p.head("ALTER TABLE ", c.Table, " RENAME COLUMN "+p.QuoteName(c.Old.Name)+" TO "+p.QuoteName(c.New.Name))
	case *RenameTable:
		p.head("ALTER TABLE ", c.Table, " RENAME TO ")
		p.name(c.New)
	case *Insert:
		p.insert(c)
	case *Update:
		p.write("UPDATE ")
		p.source(c.Table)
		list(p, " SET ", c.Set, func(set Assignment) {
			p.ident(set.Column)
			p.clause(" = ", set.Value)
		})
		p.clause(" WHERE ", c.Where)
	case *Delete:
		p.write("DELETE FROM ")
		p.source(c.Table)
		p.clause(" WHERE ", c.Where)
	case *Begin:
		p.write("BEGIN")
		p.writeIf(c.ReadOnly, " READ ONLY")
	case *Commit:
		p.write("COMMIT")
	case *Rollback:
		p.write("ROLLBACK")
	case *Copy:
		p.copy(c)
	case *Set:
		p.write("SET ", p.QuoteName(c.Name.Name), " = ", p.QuoteString(c.Value))
	case *ShowTables:
		p.show("TABLES", c.Pattern)
	case *ShowFunctions:
		p.show("FUNCTIONS", c.Pattern)
	case *Describe:
		if c.Table != nil {
			p.head("DESCRIBE TABLE ", c.Table, "")
		} else {
			p.write("DESCRIBE QUERY ")
			p.command(c.Query)
		}
	case *Explain:
		p.write("EXPLAIN ")
		p.writeIf(c.Analyze, "ANALYZE ")
		p.command(c.Command)
	case *Vacuum:
		p.write("VACUUM")
	}
}

func (p *printer) head(before string, table *Name, after string) {
	p.write(before)
	p.name(table)
	p.write(after)
}

func (p *printer) create(kind string, name *Name, orReplace, temporary, ifNotExists bool) {
	p.write("CREATE ")
	p.writeIf(orReplace, "OR REPLACE ")
	p.writeIf(temporary, "TEMPORARY ")
	p.write(kind, " ")
	p.writeIf(ifNotExists, "IF NOT EXISTS ")
	p.name(name)
}

func (p *printer) createTable(c *CreateTable) {
	p.create("TABLE", c.Name, c.OrReplace, c.Temporary, c.IfNotExists)
	if len(c.Columns)+len(c.Keys) > 0 {
		p.write(" (")
		list(p, "", c.Columns, p.columnDef)
		p.writeIf(len(c.Columns) > 0 && len(c.Keys) > 0, ", ")
		list(p, "", c.Keys, func(key Key) {
			p.writeIf(key.Primary, "PRIMARY KEY")
			p.writeIf(!key.Primary, "UNIQUE")
			p.columns(key.Columns)
		})
		p.write(")")
	}
	if c.Query != nil {
		p.write(" AS ")
		p.command(c.Query)
	}
}

func (p *printer) columnDef(column *ColumnDef) {
	if p.write(p.QuoteName(column.Name)); column.Type != nil {
		p.write(" ")
		p.dataType(column.Type)
	}
	p.writeIf(column.NotNull, " NOT NULL")
	p.clause(" DEFAULT ", column.Default)
}

func (p *printer) createIndex(c *CreateIndex) {
	p.write("CREATE ")
	p.writeIf(c.Unique, "UNIQUE ")
	p.write("INDEX ")
	p.writeIf(c.IfNotExists, "IF NOT EXISTS ")
	p.ident(c.Name)
	p.head(" ON ", c.Table, " ")
	bracketed(p, c.Columns, func(column IndexColumn) {
		p.ident(column.Name)
		p.writeIf(column.Desc, " DESC")
	})
}

func (p *printer) insert(c *Insert) {
	if c.Overwrite {
		p.head("INSERT OVERWRITE ", c.Table, "")
	} else {
		p.head("INSERT INTO ", c.Table, "")
	}
	p.columns(c.Columns)
	if p.write(" "); c.Query == nil {
		p.write("DEFAULT VALUES")
	} else {
		p.command(c.Query)
	}
}

func (p *printer) copy(c *Copy) {
	p.write("COPY ")
	p.subquery(c.Query)
	p.write(" TO ", p.QuoteString(c.Path))
	list(p, " (", c.Options, func(option Option) {
		p.ident(option.Name)
		p.clause(" ", option.Value)
	})
	p.writeIf(len(c.Options) > 0, ")")
}

func (p *printer) show(what, pattern string) {
	if p.write("SHOW ", what); pattern != "" {
		p.write(" LIKE ", p.QuoteString(pattern))
	}
}
