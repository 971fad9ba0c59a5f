package kernel

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/mlp/mlp/internal/engine/enginetest"
	"github.com/mlp/mlp/internal/testamx"
)

func permitted() error { return nil }

// assembled returns the machine code that GNU as makes of some lines.
func assembled(t *testing.T, lines string) []byte {
	t.Helper()
	if _, err := exec.LookPath("x86_64-linux-gnu-as"); err != nil {
		t.Skip("x86_64-linux-gnu-as is not installed")
	}
	file := filepath.Join(t.TempDir(), "code")
	as := exec.CommandContext(t.Context(), "x86_64-linux-gnu-as", "-o", file)
	as.Stdin = strings.NewReader(lines + "\n")
	objcopy := exec.CommandContext(t.Context(), "x86_64-linux-gnu-objcopy", "-O", "binary", "-j", ".text", file)
	for _, command := range []*exec.Cmd{as, objcopy} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	code, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestAMXBytesAreWhatGNUAsMakesOfTheirComments(t *testing.T) {
	source, err := os.ReadFile("amx_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	instructions := regexp.MustCompile(`(BYTE .*) // (.*)`).FindAllStringSubmatch(string(source), -1)
	var lines []string
	for _, instruction := range instructions {
		lines = append(lines, instruction[2])
	}
	want := assembled(t, strings.Join(lines, "\n"))
	for _, instruction := range instructions {
		var code []byte
		for _, number := range regexp.MustCompile(`0x\w+`).FindAllString(instruction[1], -1) {
			n, _ := strconv.ParseUint(number, 0, 8)
			code = append(code, byte(n))
		}
		var same bool
		if want, same = bytes.CutPrefix(want, code); !same {
			t.Fatalf("%s is % x, but as begins it % .10x", instruction[2], code, want)
		}
	}
	if len(instructions) == 0 || len(want) > 0 {
		t.Errorf("after %d instructions, %d bytes of as's are left", len(instructions), len(want))
	}
}

// The model is held to the manual by programs that GNU as encodes.
func TestTheModelOfAMXMultipliesAndFaultsAsDocumented(t *testing.T) {
	const load = `mov 8(%rsp), %rdi; mov (%rdi), %rax; mov 8(%rdi), %r9; mov $64, %r10; ldtilecfg (%rax)
		tileloadd (%r9,%r10), %tmm5; tileloaddt1 1024(%r9,%r10), %tmm3; `
	const store = "; tilestored %tmm1, (%r9,%r10); tilerelease; ret"
	pair := func(low, high float32) float32 {
		return math.Float32frombits(math.Float32bits(low)>>16 | math.Float32bits(high))
	}
	run := func(program string) (memory []float32, fault any) {
		code := assembled(t, load+program)
		memory = make([]float32, 512)
		memory[2*16+7], memory[256+7*16+4] = pair(2, 3), pair(5, -7)             // A[2,7] and B[7,4]
		memory[9*16], memory[256+1] = pair(0x1p-130, 1), pair(0x1p126, 0x1p-130) // subnormal factors
		args := &[2]*float32{&tileConfig[0], &memory[0]}
		defer func() { fault = recover() }()
		testamx.Run(&code[0], unsafe.Slice((*byte)(unsafe.Pointer(args)), 16), tileConfig, memory)
		return memory[:256], nil
	}
	want := make([]float32, 256)
	want[2*16+4] = 2 * (2*5 - 3*7)
	if got, fault := run("tdpbf16ps %tmm3, %tmm5, %tmm1; tdpbf16ps %tmm3, %tmm5, %tmm1" + store); !slices.Equal(got, want) {
		t.Errorf("got %v, and the fault %v", got, fault)
	}
	for program, want := range map[string]string{
		"ret":                     "not released",
		"tilerelease" + store:     "not configured",
		"ldtilecfg (%r9)" + store: "palette 1",
		"tileloadd 1028(%r9,%r10), %tmm0" + store:    "outside the operands",
		"tdpbssd %tmm3, %tmm5, %tmm1" + store:        "unknown",
		".byte 0xc4, 0xe2, 0x7a, 0x5c, 0xc1" + store: "do not fit", // sums and B are one tile
	} {
		if _, fault := run(program); fault == nil || !strings.Contains(fault.(string), want) {
			t.Errorf("%q gives the fault %v, want %q", program, fault, want)
		}
	}
}

func TestPackedProductsOfEveryShape(t *testing.T) {
	for _, s := range append(Available(), Interpreted(permitted, testamx.Run)) {
		u, err := s.MatrixUnit()
		if err != nil {
			t.Fatal(err)
		}
		shapes := [][3]int{{16, 16, 16}, {32, 48, 32}, {48, 32, 48}, {80, 304, 16}, {16, 80, 1072}, {112, 64, 528}}
		for i := 0; u != nil && i < 2*len(shapes); i++ {
			rows, columns, depth := shapes[i/2][0], shapes[i/2][1], shapes[i/2][2]
			a, packedA := packedFactor(t, u, []Role{AsA, TransposedAsA}[i%2], rows, depth)
			b, packedB := packedFactor(t, u, []Role{AsB, TransposedAsB}[i%2], depth, columns)
			p := Product{
				Rows: rows, Columns: columns, Depth: depth, A: a.Data, RowStride: a.Stride, DepthStride: 1, B: b,
				Start: guarded(t, rows+1, columns), Out: guarded(t, rows, columns), Gate: guarded(t, rows+2, columns), Finish: Finish(i % 4),
			}
			u.Multiply(&p, *packedA, *packedB)
			for row := range rows {
				enginetest.Close(t, s.name, p.Out.row(row)[:columns], p.want(row), 1e-5)
			}
		}
	}
}

// packedFactor returns a random matrix that bfloat16 holds exactly, and that packed over NaNs.
func packedFactor(t *testing.T, u *MatrixUnit, role Role, rows, columns int) (Matrix, *Packed) {
	m, transposed := guarded(t, rows, columns), guarded(t, columns, rows)
	for i := range rows {
		for j, x := range m.row(i)[:columns] {
			x = math.Float32frombits(math.Float32bits(x) &^ 0xffff)
			m.row(i)[j], transposed.row(j)[i] = x, x
		}
	}
	source := m
	if role >= TransposedAsA {
		source, rows, columns = transposed, columns, rows
	}
	packed := NewPacked(role, rows, columns)
	for i := range packed.data {
		packed.data[i] = math.Float32frombits(0x7fc07fc0)
	}
	u.Pack(packed, 0, 0, source, rows, columns)
	return m, packed
}

func TestWithoutPermissionNoTileInstructionRuns(t *testing.T) {
	asked := 0
	s := Interpreted(func() error { asked++; return syscall.EPERM }, func(*byte, []byte, ...[]float32) { t.Error("a kernel ran") })
	for range 2 {
		if u, err := s.MatrixUnit(); u != nil || err == nil || !strings.Contains(err.Error(), "not permit") || asked != 1 {
			t.Errorf("got %v, %v, having asked %d times", u, err, asked)
		}
	}
	if err := permitAMX(); (err == nil) != (cpu.X86.HasAMXTile && runtime.GOOS == "linux") {
		t.Errorf("the processor's having AMX is %v, and the system answers %v", cpu.X86.HasAMXTile, err)
	}
}
