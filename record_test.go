package mlp_test

import (
	"database/sql"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func TestARecordsSurprisesComeWithItsAnswer(t *testing.T) {
	model := mixedModel()
	for want, record := range map[string]map[string]any{
		"":                {"size": "3", "colour": "red"},
		"unseen category": {"size": 3, "colour": "green"},
		"far outside":     {"size": 1e6, "colour": "red"},
	} {
		got := sure(model.PredictRecord(record)).Notices
		if len(got) != min(1, len(want)) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%v has the notices %q, want %q", record, got, want)
		}
	}
	bare := sure(mlp.NewModel(mlp.Weights{Layers: []mlp.Layer{{Weights: [][]float32{{1}}}}}))
	if got := sure(bare.PredictRecord(map[string]any{bare.Columns()[0]: "1"})).Notices; got != nil {
		t.Errorf("columns without names have the notices %q", got)
	}
}

func TestARecordThatFailsHasNoClassAndNamesNoFlag(t *testing.T) {
	for _, record := range []map[string]any{{"size": "big", "colour": "red"}, {"size": 1e300, "colour": "red"}, {"size": 3}} {
		got, err := mixedModel().PredictRecord(record)
		if err == nil || strings.Contains(err.Error(), "--") || got.Index != -1 {
			t.Errorf("%v gives the index %d and the error %v", record, got.Index, err)
		}
	}
}

// modelOfTexts reads one column, "x".
func modelOfTexts(t *testing.T, cells ...string) *mlp.Model {
	t.Helper()
	table := sure(data.NewTable(data.Texts("x", slices.Repeat(cells, 4)), data.Texts("y", slices.Repeat([]string{"a", "b"}, 2*len(cells)))))
	return fitted(t, sure(table.Classes("y")), mlp.Config{Epochs: 1})
}

func wantSameAnswer(t *testing.T, model *mlp.Model, value any, text string) {
	t.Helper()
	got, want := sure(model.PredictRecord(map[string]any{"x": value})), sure(model.PredictRecord(map[string]any{"x": text}))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%v gives %+v, but %q gives %+v", value, got, text, want)
	}
}

func TestABoolMatchesTheWordsForIt(t *testing.T) {
	for _, words := range [][]string{{"no", "yes"}, {"No", "YES", "maybe"}, {"N", "Y"}, {"f", "t"}, {"False", "True"}} {
		model := modelOfTexts(t, words...)
		wantSameAnswer(t, model, false, words[0])
		wantSameAnswer(t, model, true, words[1])
	}
	if got := sure(modelOfTexts(t, "N", "S").PredictRecord(map[string]any{"x": false})); len(got.Notices) != 1 {
		t.Errorf("false was taken for north: %+v", got)
	}
}

func TestARecordTakesPointersNullsAndBytes(t *testing.T) {
	model := modelOfTexts(t, "Oslo", "Rome", "")
	for _, value := range []any{new("Rome"), []byte("Rome"), sql.NullString{String: "Rome", Valid: true}} {
		wantSameAnswer(t, model, value, "Rome")
	}
	for _, value := range []any{(*string)(nil), []byte(nil), sql.NullString{String: "Rome"}, time.Time{}} {
		wantSameAnswer(t, model, value, "")
	}
	wantSameAnswer(t, modelOfTexts(t, "1.5", "2", "7"), &sql.Null[uint8]{V: 2, Valid: true}, "2")
	_, err := model.PredictRecord(map[string]any{"x": []string{"Rome"}})
	wantErrorSaying(t, err, `column "x" holds a []string; give a number`)
}

func TestATimeIsAnInstantAndItsTextTheWallClock(t *testing.T) {
	model := modelOfTexts(t, "2024-03-01 09:00", "2024-03-02 18:00", "2024-03-11 12:00")
	friday := time.Date(2024, time.March, 1, 18, 0, 0, 0, time.FixedZone("PST", -8*3600))
	wantSameAnswer(t, model, friday, "2024-03-01 18:00 -08:00")
	wantSameAnswer(t, model, friday.Format(time.DateTime), "2024-03-01 18:00")
}
