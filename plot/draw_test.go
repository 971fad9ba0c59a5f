package plot

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/plaintext"
)

func TestTicksAreFewDistinctAndOnTheAxis(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spans := []span{{}, {5, 5, true}, {-math.MaxFloat64, math.MaxFloat64, true}, {1e305, 1e306, true}, {0, 5e-324, true}, {1.7e9, 1.7e9 + 60, true}}
	for range 2000 {
		low := random.NormFloat64() * math.Pow(10, 20*random.Float64()-10)
		spans = append(spans, span{low, low + math.Pow(10, 20*random.Float64()-10), true})
	}
	for _, s := range spans {
		for _, a := range []axis{newAxis("", s, 0.05), lossAxis(s)} {
			values, labels := a.ticks(maxTicks)
			if len(values) < 2 || len(values) > maxTicks+1 || len(slices.Compact(slices.Clone(labels))) < len(labels) {
				t.Fatalf("%+v has the ticks %q", a, labels)
			}
			if first, last := a.share(values[0]), a.share(values[len(values)-1]); !(first > -0.001 && last < 1.001) {
				t.Fatalf("%+v has ticks from %v to %v of its length", a, first, last)
			}
		}
	}
}

func TestNumbersAreShortAndHonest(t *testing.T) {
	for _, c := range [][2]string{
		{number(0.1+0.2, 3), "0.3"},
		{number(math.Copysign(0, -1), 3), "0"},
		{number(-25000, 2), "−25000"},
		{number(3e-7, 2), "3e−7"},
		{number(1e10, 2), "1e10"},
		{percent(0.99999), "99.9%"},
		{percent(1), "100.0%"},
		{weightText(-0.0004), "−0.0004"},
		{plaintext.Counted(1234567, "row"), "1,234,567 rows"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestALongLabelKeepsBothEnds(t *testing.T) {
	got := labelFont.fit("start"+strings.Repeat("猫", 1e5)+"end", 200)
	if !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") || labelFont.width(got) > 200 {
		t.Errorf("got %q", got)
	}
}

func TestRegionsEqualClassifyingEveryPixel(t *testing.T) {
	class := func(p point) int { return int(math.Hypot(p.x-0.1, p.y-2)) }
	x, y := axis{low: -2, high: 1}, axis{low: -1, high: 1}
	asked := 0
	found, err := findRegions(x, y, func(points []point) (classes []int, _ error) {
		for _, p := range points {
			classes = append(classes, class(p))
		}
		asked += len(points)
		return classes, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range found {
		p := point{-2 + 3*(float64(i%regionPixels)+0.5)/regionPixels, 1 - 2*(float64(i/regionPixels)+0.5)/regionPixels}
		if got != class(p) {
			t.Fatalf("%v has class %d, want %d", p, got, class(p))
		}
	}
	if asked > len(found)/10 {
		t.Errorf("%d points were classified for %d pixels", asked, len(found))
	}
}

func TestTheBackgroundIsWhite(t *testing.T) {
	for _, c := range []struct {
		name         string
		values       []float64
		white, black float64
	}{
		{"overshoot from resizing", []float64{-0.1, 0, 0, 0, 1.1, math.NaN()}, 0, 1.1},
		{"a scan of paper", []float64{255, 255, 255, 90, 0}, 255, 0},
		{"no background", []float64{9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, 0, 9},
	} {
		if white, black := inkLevels(c.values); white != c.white || black != c.black {
			t.Errorf("%s: white is %v and black %v", c.name, white, black)
		}
	}
}

func TestTheEnlargedCornerIsCutAtItsEdges(t *testing.T) {
	got := slices.Compact(corner([]point{{0, 0}, {0, 0.25}, {0.25, 0.75}, {0.75, 1}, {1, 1}}, 0.5))
	if want := []point{{0.125, 0.5}, {0.25, 0.75}, {0.5, 0.875}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWrittenWeightsDoNotCoverEachOther(t *testing.T) {
	for from := 1; from <= 8; from++ {
		for to := 1; from*to <= 16 && to <= 8; to++ {
			d := newDiagram([]column{{units: from}, {units: to, weight: func(_, _ int) float64 { return 1 }}})
			var boxes []image.Rectangle
			for _, at := range clearSpots(d.edges[0]) {
				box := image.Rect(-20, -9, 20, 9).Add(image.Pt(int(at.x), int(at.y)))
				if slices.ContainsFunc(boxes, box.Overlaps) {
					t.Errorf("labels overlap between %d and %d units", from, to)
				}
				boxes = append(boxes, box)
			}
		}
	}
}
