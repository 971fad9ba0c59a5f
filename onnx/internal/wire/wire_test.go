package wire

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestEachElementTypeDecodes(t *testing.T) {
	for _, c := range []struct {
		kind Type
		raw  []byte
		want []float64
	}{
		{Float16, []byte{0x01, 0x00, 0xff, 0x7b, 0x00, 0xfc, 0x55, 0x35}, []float64{0x1p-24, 65504, math.Inf(-1), 0.333251953125}},
		{BFloat16, []byte{0x49, 0x40, 0x80, 0xbf}, []float64{3.140625, -1}},
		{Int8, []byte{0xff}, []float64{-1}},
		{Uint8, []byte{0xff}, []float64{255}},
		{Int16, []byte{0xfe, 0xff}, []float64{-2}},
		{Uint16, []byte{0xfe, 0xff}, []float64{65534}},
		{Int32, []byte{0xfd, 0xff, 0xff, 0xff}, []float64{-3}},
	} {
		if got := (&Tensor{Type: c.kind, Raw: c.raw}).Float64s(); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.kind, got, c.want)
		}
	}
}

func TestLargeClassNumbersKeepEveryDigit(t *testing.T) {
	if got := Numbers(Int64, []int64{1<<53 + 1}).Texts(); !slices.Equal(got, []string{"9007199254740993"}) {
		t.Errorf("got %q", got)
	}
}

func TestAModelIsReadAsItWasWritten(t *testing.T) {
	want := &Model{
		IRVersion: 7, Producer: "test", Opsets: map[string]int{"": 13, MLDomain: 2}, Metadata: map[string]string{"key": "value"},
		Nodes: []*Node{{Name: "n", Op: "Op", Domain: MLDomain, Inputs: []string{"x", ""}, Outputs: []string{"y"}, Attributes: []Attribute{
			{"a", float32(0.5)}, {"b", int64(-1)}, {"c", "text"}, {"d", []float32{1, 2}}, {"e", []int64{-3, 4}}, {"f", []string{"", "g"}},
			{"h", Numbers(Double, []float64{0.1}, 1)},
		}}},
		Initializers: []*Tensor{{Name: "names", Type: String, Shape: []int{2}, Strings: []string{"a", ""}}},
		Inputs:       []Port{{"x", Float, []int{Free, 3}}},
		Outputs:      []Port{{"y", String, []int{Free}}},
	}
	if got, err := Parse(want.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v (%v), want %+v", got, err, want)
	}
}
