package vector

import "testing"

// FuzzDecode feeds the decoder of segments and spill files. Whatever it accepts must be usable, must
// not be much larger than its bytes, and must survive another round trip.
func FuzzDecode(f *testing.F) {
	dict := new(Dictionary)
	dict.Intern([]string{"a", "bc"}, make([]int64, 2))
	text := StringValue("a")
	list := Value{Type: ArrayOf(text.Type), Items: []Value{text, NullValue(text.Type)}}
	lists := Value{Type: ArrayOf(list.Type), Items: []Value{list, list}}
	samples := []Value{
		WordValue(BigInt.Type(), -5), FloatValue(1.5), {Type: DecimalOf(30, 2)}, text, list, lists,
		{Type: StructOf(Field{"s", text.Type}, Field{"l", list.Type}), Items: []Value{text, list}},
	}
	for kind, sample := range samples {
		v := New(sample.Type, 0)
		v.AppendValue(sample)
		v.AppendNull()
		f.Add(v.AppendEncoded(nil, nil), uint8(kind), uint8(2))
	}
	f.Add(FromCodes(text.Type, dict, []int64{1, 0}).AppendEncoded(nil, dict), uint8(3), uint8(2))
	f.Add([]byte{0, 0, 0, 0, 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, uint8(4), uint8(1)) // 250 million elements

	f.Fuzz(func(t *testing.T, data []byte, kind, rows uint8) {
		var v, again Vector
		columnType := samples[int(kind)%len(samples)].Type
		if _, err := v.DecodeFrom(data, columnType, int(rows), dict); err != nil {
			return
		}
		if size := v.Bytes(); size > 512*int64(len(data)+int(rows)) {
			t.Fatalf("%d bytes became %d", len(data), size)
		}
		rest, err := again.DecodeFrom(v.AppendEncoded(nil, dict), columnType, int(rows), dict)
		if err != nil || len(rest) > 0 {
			t.Fatalf("the round trip left %d bytes: %v", len(rest), err)
		}
		for i := range int(rows) {
			if !v.Value(i).Identical(again.Value(i)) {
				t.Fatalf("row %d changed in a round trip", i)
			}
		}
	})
}
