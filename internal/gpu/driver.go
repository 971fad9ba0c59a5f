// Package gpu trains on an NVIDIA card, through its driver alone. The kernels are
// embedded PTX, which generate.sh builds from kernels/.
package gpu

//go:generate ./generate.sh

import (
	"errors"
	"fmt"
	"unsafe"
)

// A Library is the CUDA driver, loaded.
type Library interface {
	// Find returns the address of a function.
	Find(name string) (uintptr, error)
	// Call calls a function whose arguments are all integers or pointers.
	Call(function uintptr, args ...uintptr) uintptr
}

// A function is one of the driver's entry points.
type function int

const (
	cuDriverGetVersion function = iota
	cuGetErrorString
	cuInit
	cuDeviceGetCount
	cuDeviceGet
	cuDeviceGetName
	cuDeviceGetAttribute
	cuDevicePrimaryCtxRetain
	cuCtxPushCurrent
	cuCtxPopCurrent
	cuModuleLoadDataEx
	cuModuleGetFunction
	cuMemGetInfo
	cuMemAlloc
	cuMemFree
	cuMemcpyHtoDAsync
	cuMemcpyDtoHAsync
	cuMemsetD32Async
	cuMemsetD2D32Async
	cuStreamCreate
	cuStreamDestroy
	cuStreamSynchronize
	cuStreamBeginCapture
	cuStreamEndCapture
	cuGraphInstantiateWithFlags
	cuGraphLaunch
	cuGraphDestroy
	cuGraphExecDestroy
	cuLaunchKernel
)

// symbols are the names that cuda.h gives those calls. generate.sh checks them.
var symbols = [...]string{
	cuDriverGetVersion:          "cuDriverGetVersion",
	cuGetErrorString:            "cuGetErrorString",
	cuInit:                      "cuInit",
	cuDeviceGetCount:            "cuDeviceGetCount",
	cuDeviceGet:                 "cuDeviceGet",
	cuDeviceGetName:             "cuDeviceGetName",
	cuDeviceGetAttribute:        "cuDeviceGetAttribute",
	cuDevicePrimaryCtxRetain:    "cuDevicePrimaryCtxRetain",
	cuCtxPushCurrent:            "cuCtxPushCurrent_v2",
	cuCtxPopCurrent:             "cuCtxPopCurrent_v2",
	cuModuleLoadDataEx:          "cuModuleLoadDataEx",
	cuModuleGetFunction:         "cuModuleGetFunction",
	cuMemGetInfo:                "cuMemGetInfo_v2",
	cuMemAlloc:                  "cuMemAlloc_v2",
	cuMemFree:                   "cuMemFree_v2",
	cuMemcpyHtoDAsync:           "cuMemcpyHtoDAsync_v2",
	cuMemcpyDtoHAsync:           "cuMemcpyDtoHAsync_v2",
	cuMemsetD32Async:            "cuMemsetD32Async",
	cuMemsetD2D32Async:          "cuMemsetD2D32Async",
	cuStreamCreate:              "cuStreamCreate",
	cuStreamDestroy:             "cuStreamDestroy_v2",
	cuStreamSynchronize:         "cuStreamSynchronize",
	cuStreamBeginCapture:        "cuStreamBeginCapture_v2",
	cuStreamEndCapture:          "cuStreamEndCapture",
	cuGraphInstantiateWithFlags: "cuGraphInstantiateWithFlags",
	cuGraphLaunch:               "cuGraphLaunch",
	cuGraphDestroy:              "cuGraphDestroy",
	cuGraphExecDestroy:          "cuGraphExecDestroy",
	cuLaunchKernel:              "cuLaunchKernel",
}

// Values of cuda.h.
const (
	errorOutOfMemory = 2
	errorNoDevice    = 100

	attributeProcessors = 16
	attributeMajor      = 75
	attributeMinor      = 76

	jitErrorLog      = 5
	jitErrorLogBytes = 6

	streamNonBlocking  = 1
	captureThreadLocal = 1
)

// oldestDriver is the CUDA version, as 1000·major + 10·minor, that reads our PTX.
const oldestDriver = 12000

type driver struct {
	library   Library
	addresses [len(symbols)]uintptr
}

// newDriver asks for the version first, as an old driver lacks other functions.
func newDriver(library Library) (*driver, error) {
	d := &driver{library: library}
	for f, symbol := range symbols {
		address, err := library.Find(symbol)
		if err != nil {
			return nil, fmt.Errorf("the NVIDIA driver lacks %s; install driver 525 or later: %w", symbol, err)
		}
		if d.addresses[f] = address; function(f) == cuGetErrorString {
			if err := d.checkVersion(); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

func (d *driver) checkVersion() error {
	var version int32
	if err := d.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return err
	}
	if version < oldestDriver {
		return fmt.Errorf("the NVIDIA driver is too old: it is for CUDA %d.%d, and %d.0 is needed; install driver 525 or later",
			version/1000, version%1000/10, oldestDriver/1000)
	}
	return nil
}

// call makes a driver call and checks its result. A pointer converted in the list of
// arguments is moved to the heap, and kept alive until the call returns.
//
//go:uintptrescapes
func (d *driver) call(f function, args ...uintptr) error {
	if code := int32(d.library.Call(d.addresses[f], args...)); code != 0 {
		return &driverError{symbols[f], code, d.describe(code)}
	}
	return nil
}

// describe returns the driver's words for an error code.
func (d *driver) describe(code int32) string {
	var text *byte
	if int32(d.rawCall(cuGetErrorString, uintptr(code), uintptr(unsafe.Pointer(&text)))) != 0 || text == nil {
		return "unknown error"
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(text, length))
}

//go:uintptrescapes
func (d *driver) rawCall(f function, args ...uintptr) uintptr {
	return d.library.Call(d.addresses[f], args...)
}

type driverError struct {
	call string
	code int32
	text string
}

func (e *driverError) Error() string {
	return fmt.Sprintf("the NVIDIA driver failed in %s: %s (error %d)", e.call, e.text, e.code)
}

func failedWith(err error, code int32) bool {
	failure, ok := errors.AsType[*driverError](err)
	return ok && failure.code == code
}
