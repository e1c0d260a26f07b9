package winsql_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var sqlBlock = regexp.MustCompile("(?ms)^ *```sql\n(.*?)^ *```")

// Each page runs in order on a fresh database. Its folder has a copy of examples/, so that a page
// may write files.
func TestSQLInTheDocs(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	must(t, err)
	front, err := filepath.Glob("README*")
	must(t, err)
	blocks := 0
	for _, page := range append(pages, front...) {
		if filepath.Base(page) == "cluster.md" { // needs a server
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			must(t, err)
			folder := t.TempDir()
			must(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("examples")))
			conn, err := open(t, "?files="+folder).Conn(t.Context())
			must(t, err)
			defer conn.Close()
			for _, at := range sqlBlock.FindAllSubmatchIndex(text, -1) {
				blocks++
				if _, err := conn.ExecContext(t.Context(), string(text[at[2]:at[3]])); err != nil {
					t.Errorf("the block at %s:%d: %v", page, strings.Count(string(text[:at[2]]), "\n"), err)
				}
			}
		})
	}
	if blocks == 0 {
		t.Error("found no SQL")
	}
}
