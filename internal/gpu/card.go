package gpu

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/mlp/mlp/internal/engine"
)

//go:embed ptx/*.ptx
var ptx embed.FS

// Compute capabilities, as 10·major + minor.
const (
	oldestCard = 75
	// From here on there are TF32, bf16, and copies to shared memory that do not stall.
	ampere = 80
)

// A Card is one GPU. It keeps its context and its kernels until the process ends,
// since they are slow to make. It is safe for many goroutines.
type Card struct {
	*driver
	Name string

	capability, processors int
	context                uintptr

	loading sync.Mutex
	modules map[engine.Precision]*module
}

// Open prepares the card of a given number.
func Open(library Library, ordinal int) (*Card, error) {
	d, err := newDriver(library)
	if err != nil {
		return nil, err
	}
	device, err := d.device(ordinal)
	if err != nil {
		return nil, err
	}
	var name [256]byte
	var major, minor, processors int32
	if err := cmp.Or(
		d.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), device),
		d.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&major)), attributeMajor, device),
		d.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&minor)), attributeMinor, device),
		d.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&processors)), attributeProcessors, device),
	); err != nil {
		return nil, err
	}
	text, _, _ := bytes.Cut(name[:], []byte{0})
	c := &Card{driver: d, Name: string(text), capability: int(10*major + minor), processors: int(processors), modules: map[engine.Precision]*module{}}
	if c.capability < oldestCard {
		return nil, fmt.Errorf("the GPU %q has compute capability %d.%d, and 7.5 is needed; use a newer one, or the CPU", c.Name, major, minor)
	}
	if err := d.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&c.context)), device); err != nil {
		return nil, c.explain(err)
	}
	return c, nil
}

func (d *driver) device(ordinal int) (uintptr, error) {
	var count, device int32
	err := d.call(cuInit, 0)
	if err == nil {
		err = d.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count)))
	}
	switch {
	case failedWith(err, errorNoDevice) || err == nil && count == 0:
		return 0, errors.New("the NVIDIA driver finds no GPU; see what nvidia-smi and CUDA_VISIBLE_DEVICES say, or use the CPU")
	case err != nil:
		return 0, fmt.Errorf("%w; see what nvidia-smi says, or use the CPU", err)
	case ordinal < 0 || ordinal >= int(count):
		return 0, fmt.Errorf("there is no GPU number %d: the NVIDIA driver finds %d, numbered from 0", ordinal, count)
	}
	err = d.call(cuDeviceGet, uintptr(unsafe.Pointer(&device)), uintptr(ordinal))
	return uintptr(device), err
}

// within does work in the card's context, which belongs to a thread.
func (c *Card) within(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := c.call(cuCtxPushCurrent, c.context); err != nil {
		return err
	}
	var popped uintptr
	return c.explain(cmp.Or(work(), c.call(cuCtxPopCurrent, uintptr(unsafe.Pointer(&popped)))))
}

func (c *Card) explain(err error) error {
	if failedWith(err, errorOutOfMemory) {
		return fmt.Errorf("the GPU %q is out of memory; use a smaller network, batch or ensemble, or stop what else runs on it: %w", c.Name, err)
	}
	return err
}

// Supports returns an error unless the card has a precision.
func (c *Card) Supports(precision engine.Precision) error {
	if precision != engine.F32 && c.capability < ampere {
		return fmt.Errorf("the GPU %q has compute capability %d.%d, and precision %s needs 8.0; use f32", c.Name, c.capability/10, c.capability%10, precision)
	}
	return nil
}

// A module has the handle of each kernel, at one precision.
type module [len(kernels)]uintptr

// module has the driver compile the PTX for this card, the first time.
func (c *Card) module(precision engine.Precision) (*module, error) {
	if err := c.Supports(precision); err != nil {
		return nil, err
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if m := c.modules[precision]; m != nil {
		return m, nil
	}
	target := ampere
	if c.capability < ampere {
		target = oldestCard
	}
	text, err := ptx.ReadFile(fmt.Sprintf("ptx/%s_%d.ptx", precision, target))
	if err != nil {
		return nil, err
	}
	handle, err := c.compile(append(text, 0))
	if err != nil {
		return nil, err
	}
	m := new(module)
	for k := range kernels {
		name := []byte(kernels[k].name + "\x00")
		if err := c.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&m[k])), handle, uintptr(unsafe.Pointer(&name[0]))); err != nil {
			return nil, err
		}
	}
	c.modules[precision] = m
	return m, nil
}

// compile loads a module from PTX that ends in a zero. Its error includes the compiler's log.
func (c *Card) compile(text []byte) (handle uintptr, _ error) {
	log := make([]byte, 1<<14)
	var pinner runtime.Pinner // the driver finds the log through a number in values
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := [...]int32{jitErrorLog, jitErrorLogBytes}
	values := [...]uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	err := c.call(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&handle)), uintptr(unsafe.Pointer(&text[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	log, _, _ = bytes.Cut(log, []byte{0})
	if log = bytes.TrimSpace(log); err != nil && len(log) > 0 {
		const format = "the kernels do not compile for the GPU %q; update the driver, or use the CPU: %w; its log says:\n%s"
		return 0, fmt.Errorf(format, c.Name, err, log)
	}
	return handle, err
}
