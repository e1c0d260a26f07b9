package frame_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/winsql/winsql"
	. "github.com/winsql/winsql/frame"
)

var record = regexp.MustCompile(`(?ms)^(statement ok|statement error|query) ?([^\n]*)\n(.*?)\n(?:----|$)`)

// TestLagLeadSuite writes each record of lag_lead.slt as a DataFrame, which must give what its SQL gives.
func TestLagLeadSuite(t *testing.T) {
	script, err := os.ReadFile("../sqllogictest/testdata/lag_lead.slt")
	must(t, err)
	db := open(t)
	frames, refused := lagLeadQueries(db), lagLeadMistakes(db)
	for _, match := range record.FindAllStringSubmatch(string(script), -1) {
		switch kind, pattern, text := match[1], match[2], match[3]; {
		case kind == "statement ok":
			_, err := db.Exec(text)
			must(t, err)
		case kind == "query":
			got, want := values(t, frames[0]), values(t, SQL(db, text))
			if frames = frames[1:]; got != want {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		case !strings.Contains(text, "nowhere") && !strings.Contains(text, "twice"): // a frame names no windows
			_, err := refused[0].Collect(t.Context())
			if refused = refused[1:]; err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
				t.Errorf("%s: got %v", text, err)
			}
		}
	}
	if len(frames)+len(refused) > 0 {
		t.Error("some frames have no record")
	}
}

func lagLeadQueries(db *sql.DB) []DataFrame {
	return slices.Concat(offsetQueries(db), orderQueries(db), priceQueries(db), []DataFrame{
		Table(db, "df").Select("c2", Lag("c2", 1, 0.5).Over(OrderBy("c1", "c2")).Cast("double")).OrderBy("c1", "c2"),
		Table(db, "sales").Select("sale_id", Lag("sale_id").Over(OrderBy(Col("region").Desc())),
			Lag("sale_id").Over(PartitionBy("region"))).OrderBy("sale_id"),
	})
}

func offsetQueries(db *sql.DB) []DataFrame {
	df, w := Table(db, "df"), PartitionBy("c1").OrderBy("c2")
	products, byProduct := Table(db, "products"), OrderBy("product", "date")
	oneRow := byProduct.RowsBetween(CurrentRow, CurrentRow)
	offset := When(Col("Date").Eq("2022-01-03"), 2).Otherwise(1)
	return []DataFrame{
		df.WithColumn("previous_value", Lag("c2").Over(w)).OrderBy("c1", "c2"),
		df.WithColumn("previous_value", Lag("c2", 1, 0).Over(w)).OrderBy("c1", "c2"),
		df.WithColumn("previous_value", Lag("c2", 2, -1).Over(w)).OrderBy("c1", "c2"),
		df.Select("*", Lead("c2").Over(w), Lead("c2", 2, -1).Over(w)).OrderBy("c1", "c2"),
		df.Select("c2", Lag("c2", 0).Over(w), Lag("c2", -1).Over(w), Lead("c2", -1, 0).Over(w), Lag("c2", Lit(1).Add(1)).Over(w),
			Lag("c2", 1, Col("c2").Mul(100)).Over(w)).OrderBy("c1", "c2"),
		df.Filter(Col("c2").Gt(100)).Select("c2", Lag("c2").Over(OrderBy("c2"))).OrderBy("c2"),
		Table(db, "daily").WithColumn("prev_day_sales", Lag("sales", 1).Over(OrderBy("date"))).OrderBy("date"),
		products.WithColumn("LaggedSales", Lag("Sales", offset).Over(PartitionBy("Product").OrderBy("Date"))).Drop("Sales").OrderBy("product", "date"),
		products.Select("sales", Lag("sales", nil, 0).Over(byProduct), Lag("sales", int64(3000000000), 0).Over(byProduct)).OrderBy("product", "date"),
		products.Select("sales", Lag("sales").Over(oneRow), Sum("sales").Over(oneRow)).OrderBy("product", "date"),
	}
}

func orderQueries(db *sql.DB) []DataFrame {
	sales, nested := Table(db, "sales"), Table(db, "nested")
	byDate := PartitionBy("product_id", "region").OrderBy(ToDate("sale_date").AscNullsLast())
	byProduct, byID, date := PartitionBy("product_id"), OrderBy("sale_id"), Col("sale_date")
	return []DataFrame{
		sales.Select("sale_id", Lag("sales_amount").Over(byDate), Lag(ToDate("sale_date")).Over(byDate)).OrderBy("product_id", date.AscNullsLast()),
		sales.Select("sale_id", Lag("sale_id").Over(byProduct.OrderBy(date)), Lag("sale_id").Over(byProduct.OrderBy(date.Desc())),
			Lag("sale_id").Over(byProduct.OrderBy(date.DescNullsFirst()))).OrderBy("sale_id"),
		sales.Select("sale_id", Lag("sales_amount", 1, 0).Over(byID), Lag("sales_amount", 1, 0).IgnoreNulls().Over(byID),
			Lead("sales_amount").Over(byID)).OrderBy("sale_id"),
		sales.Filter(Col("sale_id").IsNotNull()).Select("sale_id", Lag("sale_id").Over(byID.PartitionBy("sales_amount"))).OrderBy("sale_id"),
		nested.WithColumn("prev", Lag("details.sales_amount").Over(PartitionBy("details.product_id").OrderBy(ToDate("details.sale_date")))).OrderBy("sale_id"),
		nested.Alias("n").Select("n.sale_id", Col("n.details").Field("product_id"), Lag("details").Over(byID)).OrderBy("sale_id"),
	}
}

func priceQueries(db *sql.DB) []DataFrame {
	prices, w := Table(db, "prices"), PartitionBy("ticker").OrderBy("day")
	prev, next := Lag("close").Over(w), Lead("close").Over(w)
	gap := DateDiff("day", Lag("day").Over(w))
	isBreak := When(gap.Eq(1), 0).Otherwise(1)
	return []DataFrame{
		prices.WithColumn("prev", prev).WithColumn("change", Col("close").Sub(prev)).WithColumn("next_close", next).OrderBy("ticker", "day"),
		prices.Select("ticker", "day", prev.As("lag"), next.As("lead")).OrderBy("ticker", "day"),
		prices.WithColumn("prev", prev).Select("ticker", "prev", Col("close").Sub(Col("prev"))).OrderBy("ticker", "day"),
		prices.Select("ticker", "day", gap.As("gap")).OrderBy("ticker", "day"),
		prices.Select("ticker", "day", prev.As("prev")).Filter(Col("day").Gt("2025-03-04")).OrderBy("ticker", "day"),
		prices.WithColumn("is_break", isBreak).WithColumn("streak_id", Sum("is_break").Over(w.RowsBetween(UnboundedPreceding, CurrentRow))).
			GroupBy("ticker", "streak_id").Agg(Min("day"), Max("day"), Count("*")).OrderBy("ticker", "streak_id"),
		prices.Select("ticker", "day", Sum(isBreak).Over(w)).OrderBy("ticker", "day"),
		prices.GroupBy("day").Agg(Sum("close").As("total")).WithColumn("change", Col("total").Sub(Lag("total").Over(OrderBy("day")))).OrderBy("day"),
	}
}

func lagLeadMistakes(db *sql.DB) []DataFrame {
	prices, w := Table(db, "prices"), OrderBy("day")
	return []DataFrame{
		prices.Select(Lag("close")),
		prices.Select(Lag("clsoe").Over(w)),
		prices.Filter(Lag("close").Over(w).Gt(1)),
		prices.Select(Call("lag").Over(w)),
		prices.Select(Lag("close", 1, 2, 3).Over(w)),
		prices.Select(Lag("close", 1, "n/a").Over(w)),
	}
}

func open(t *testing.T) *sql.DB {
	db, err := winsql.Open("")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func values(t *testing.T, df DataFrame) string {
	t.Helper()
	rows, err := df.Collect(context.Background())
	must(t, err)
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprint(&text, row.Values)
	}
	return text.String()
}
