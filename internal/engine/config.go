package engine

import (
	"io"
	"maps"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/winsql/winsql/exec"
	"github.com/winsql/winsql/internal/sqlerr"
)

// Config says how to open a database. Its zero value is a database in memory that can touch no file.
type Config struct {
	Path     string // of the database file, or "" for a database in memory
	ReadOnly bool

	Files   string    // the one folder whose files SQL may read and write
	AnyFile bool      // SQL may use every file that the process may; Files is then ignored
	Stdin   io.Reader // what SQL reads as the file '-', if anything

	Threads       int      // for each statement; by default all cores
	BatchSize     int      // by default exec.DefaultBatchSize
	MemoryLimit   int64    // in bytes, for all statements together; by default a share of the machine
	TempDir       string   // for spill files; by default the system's
	DisabledRules []string // names of planner rules, or "all"
}

// Limits of the settings.
const (
	maxThreads   = 1024
	maxBatchSize = 1 << 20
)

// machineShare leaves room for tables, for the garbage collector and for the host program.
const machineShare = 0.5

var defaultMemoryLimit = sync.OnceValue(func() int64 {
	size, err := memlimit.FromSystem()
	if err != nil {
		size = 4 << 30
	}
	if container, err := memlimit.FromCgroup(); err == nil && container > 0 {
		size = min(size, container)
	}
	return int64(float64(size) * machineShare)
})

func (c Config) withDefaults() Config {
	if c.Threads <= 0 {
		c.Threads = runtime.GOMAXPROCS(0)
	}
	c.Threads = min(c.Threads, maxThreads)
	if c.BatchSize <= 0 {
		c.BatchSize = exec.DefaultBatchSize
	}
	if c.MemoryLimit <= 0 {
		c.MemoryLimit = defaultMemoryLimit()
	}
	return c
}

// options are the keys of a DSN.
var options = map[string]func(c *Config, value string) error{
	"files":         func(c *Config, value string) error { c.Files = value; return nil },
	"temp_dir":      func(c *Config, value string) error { c.TempDir = value; return nil },
	"disable_rules": func(c *Config, value string) error { c.DisabledRules = strings.Split(value, ","); return nil },
	"memory_limit": func(c *Config, value string) (err error) {
		c.MemoryLimit, err = ParseSize(value)
		return err
	},
	"threads": func(c *Config, value string) (err error) {
		c.Threads, err = parseCount("threads", value, maxThreads)
		return err
	},
	"batch_size": func(c *Config, value string) (err error) {
		c.BatchSize, err = parseCount("batch_size", value, maxBatchSize)
		return err
	},
	"mode": func(c *Config, value string) error {
		if value != "ro" && value != "rw" {
			return sqlerr.New(sqlerr.Data, "mode must be ro or rw, not %q", value)
		}
		c.ReadOnly = value == "ro"
		return nil
	},
}

// ParseDSN reads a data source name: "", ":memory:" or a path, then perhaps ?key=value&...
func ParseDSN(dsn string) (Config, error) {
	var config Config
	path, query, _ := strings.Cut(dsn, "?")
	if path != ":memory:" {
		config.Path = path
	}
	for option := range strings.SplitSeq(query, "&") {
		if option == "" {
			continue
		}
		key, escaped, _ := strings.Cut(option, "=")
		set, ok := options[key]
		if !ok {
			keys := slices.Sorted(maps.Keys(options))
			return Config{}, sqlerr.New(sqlerr.Name, "unknown DSN option %q", key).
				WithHint("the options are %s", strings.Join(keys, ", ")).Suggest(key, keys)
		}
		// Unlike in a URL's query, a plus sign stays, since folders may have one in their names.
		value, err := url.PathUnescape(escaped)
		if err != nil {
			return Config{}, sqlerr.New(sqlerr.Data, "DSN option %s: %w", key, err).WithHint("write %% as %%25")
		}
		if err := set(&config, value); err != nil {
			return Config{}, err
		}
	}
	return config, nil
}

func parseCount(name, text string, limit int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > limit {
		return 0, sqlerr.New(sqlerr.Data, "%s must be a whole number from 1 to %d, not %q", name, limit, text)
	}
	return n, nil
}

var sizeUnits = map[string]float64{
	"": 1, "B": 1, "K": 1 << 10, "KB": 1 << 10, "KIB": 1 << 10, "M": 1 << 20, "MB": 1 << 20, "MIB": 1 << 20,
	"G": 1 << 30, "GB": 1 << 30, "GIB": 1 << 30, "T": 1 << 40, "TB": 1 << 40, "TIB": 1 << 40,
}

// ParseSize reads a number of bytes such as "256MB" or "1.5 GiB". Units are powers of 1024.
func ParseSize(text string) (int64, error) {
	upper := strings.ToUpper(strings.TrimSpace(text))
	number := strings.TrimRight(upper, "BKMGTI")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bytes := amount * sizeUnits[upper[len(number):]]; err == nil && bytes >= 1 && bytes < 1<<62 {
		return int64(bytes), nil
	}
	return 0, sqlerr.New(sqlerr.Data, "%q is not a size", text).WithHint("write it as 256MB or 4GB")
}
