package file

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// Options is the named arguments of a read function or of COPY. Names are case-insensitive.
type Options map[string]vector.Value

// Setters maps the lower-case name of each option of a format to the function that takes its value.
// Other spellings of a name follow it after a space, as in "delim sep".
type Setters map[string]func(vector.Value) error

// Apply hands each option to its setter, and refuses an option that has none.
func (o Options) Apply(setters Setters) error {
	byName, names := Setters{}, []string(nil)
	for spellings, set := range setters {
		for name := range strings.FieldsSeq(spellings) {
			byName[name] = set
		}
		names = append(names, strings.Fields(spellings)[0])
	}
	slices.Sort(names)
	for _, name := range slices.Sorted(maps.Keys(o)) {
		set := byName[strings.ToLower(name)]
		if set == nil {
			err := sqlerr.New(sqlerr.Name, "unknown option %q", name).WithHint("this format has no options")
			if len(names) > 0 {
				err = err.WithHint("the options are %s", strings.Join(names, ", ")).Suggest(name, names)
			}
			return err
		}
		if err := set(o[name]); err != nil {
			return sqlerr.New(sqlerr.Type, "option %s %w", name, err)
		}
	}
	return nil
}

// Expected is the error of a setter: what the value of the option has to be.
type Expected string

func (e Expected) Error() string { return "must be " + string(e) }

// Text returns a setter for an option that is text.
func Text(set func(string) error) func(vector.Value) error {
	return func(value vector.Value) error {
		if value.Null || value.Type.Kind != vector.String {
			return Expected("text in single quotes")
		}
		return set(value.Text)
	}
}

// Texts returns a setter for an option that is one text or an array of them.
func Texts(target *[]string) func(vector.Value) error {
	return func(value vector.Value) error {
		items := value.Items
		if value.Type.Kind != vector.Array {
			items = []vector.Value{value}
		}
		for _, item := range items {
			if item.Null || item.Type.Kind != vector.String {
				return Expected("text or an array of text")
			}
			*target = append(*target, item.Text)
		}
		return nil
	}
}

// Flag returns a setter for an option that is true or false.
func Flag(set func(bool)) func(vector.Value) error {
	return func(value vector.Value) error {
		text := value.Text
		if value.Type.Kind == vector.Boolean || value.Type.IsInteger() {
			text = strconv.FormatInt(value.Word, 10)
		}
		flag, err := strconv.ParseBool(text)
		if err != nil || value.Null {
			return Expected("true or false")
		}
		set(flag)
		return nil
	}
}

// Count returns a setter for an option that is a whole number, zero or more.
func Count(target *int) func(vector.Value) error {
	return func(value vector.Value) error {
		if value.Null || !value.Type.IsInteger() || value.Word < 0 {
			return Expected("a whole number, zero or more")
		}
		*target = int(value.Word)
		return nil
	}
}
