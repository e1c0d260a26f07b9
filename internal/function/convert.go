package function

import "github.com/winsql/winsql/internal/vector"

// Convert returns values cast to a type: themselves if they have it, or else scratch.
func Convert(values *vector.Vector, to vector.Type, scratch *vector.Vector) (*vector.Vector, error) {
	if values.Type.Equal(to) {
		return values, nil
	}
	cast, err := Cast(values.Type, to, false)
	if err != nil {
		return nil, err
	}
	scratch.Reset(to, values.Len())
	scratch.AddNulls(values)
	return scratch, cast.Kernel([]*vector.Vector{values.Flat(new(vector.Vector))}, scratch)
}
