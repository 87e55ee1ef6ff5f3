//go:build linux

package hip

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// A layout is a version of hipDeviceProp_t.
type layout struct{ index, size, archName int }

var (
	rocm5Layout = layout{0, 792, 396}
	rocm6Layout = layout{1, 1472, 1160} // hipDeviceProp_tR0600, which ROCm 7 keeps
)

const (
	absent    = -1
	nameBytes = 256
)

// A property has a number for hipDeviceGetAttribute and an offset in each layout, or is absent there.
type property struct {
	attribute int32
	offsets   [2]int
	bytes     int
	value     int
}

// The last attributes that CUDA shares and that are AMD's own. One that is not
// among the properties is a feature that the device lacks.
const (
	lastSharedAttribute                 = 91
	firstAMDAttribute, lastAMDAttribute = 10000, 10020
)

func (r *Runtime) properties() []property {
	const archFeatures = 0xbfff // all but surfaces and launches from the device
	c := r.device.Chip
	major, minor := r.computeCapability()
	registers := c.Unit.VGPRs * c.Unit.Lanes * c.Unit.SIMDs
	return []property{
		{84, [2]int{256, 288}, 8, int(r.capacity())},       // totalGlobalMem
		{74, [2]int{264, 296}, 8, c.LDS.WorkgroupBytes},    // sharedMemPerBlock
		{75, [2]int{absent, 696}, 8, c.LDS.WorkgroupBytes}, // sharedMemPerBlockOptin
		{76, [2]int{absent, 640}, 8, c.LDS.Bytes},          // sharedMemPerMultiprocessor
		{10002, [2]int{376, 1416}, 8, c.LDS.Bytes},         // maxSharedMemoryPerMultiProcessor
		{71, [2]int{272, 304}, 4, registers},               // regsPerBlock
		{72, [2]int{absent, 648}, 4, registers},            // regsPerMultiprocessor
		{87, [2]int{276, 308}, 4, c.Unit.Lanes},            // warpSize
		{56, [2]int{280, 320}, 4, c.Unit.WorkgroupSize},    // maxThreadsPerBlock
		{26, [2]int{284, 324}, 4, c.Unit.WorkgroupSize},    // maxThreadsDim
		{27, [2]int{288, 328}, 4, c.Unit.WorkgroupSize},
		{28, [2]int{292, 332}, 4, c.Unit.WorkgroupSize},
		{29, [2]int{296, 336}, 4, math.MaxInt32}, // maxGridSize
		{30, [2]int{300, 340}, 4, math.MaxUint16 + 1},
		{31, [2]int{304, 344}, 4, math.MaxUint16 + 1},
		{5, [2]int{308, 348}, 4, 1000 * c.ClockMHz},      // clockRate
		{10000, [2]int{352, 1424}, 4, 1000 * c.ClockMHz}, // clockInstructionRate
		{10017, [2]int{absent, absent}, 4, 100_000},      // wallClockRate
		// A bus and a clock whose double-rate product is the chip's bandwidth.
		{59, [2]int{316, 612}, 4, 4000},                    // memoryBusWidth
		{60, [2]int{312, 608}, 4, 1000 * c.DRAM.Bandwidth}, // memoryClockRate
		{83, [2]int{320, 352}, 8, math.MaxInt32},           // totalConstMem
		{58, [2]int{712, 312}, 8, math.MaxInt32},           // memPitch
		{81, [2]int{720, 368}, 8, pitchAlignment},          // textureAlignment
		{82, [2]int{728, 376}, 8, pitchAlignment},          // texturePitchAlignment
		{23, [2]int{328, 360}, 4, major},
		{61, [2]int{332, 364}, 4, minor},
		{63, [2]int{336, 388}, 4, c.Units()},                       // multiProcessorCount
		{10015, [2]int{absent, absent}, 4, c.Units()},              // physicalMultiProcessorCount
		{10018, [2]int{absent, absent}, 4, c.XCDs},                 // numberOfXccs
		{19, [2]int{340, 616}, 4, c.L2.Bytes},                      // l2CacheSize
		{57, [2]int{344, 624}, 4, c.SlotsPerUnit() * c.Unit.Lanes}, // maxThreadsPerMultiProcessor
		{25, [2]int{absent, 712}, 4, c.Unit.Workgroups},            // maxBlocksPerMultiProcessor
		{absent, [2]int{356, 1428}, 4, archFeatures},               // arch
		{8, [2]int{360, 576}, 4, 1},                                // concurrentKernels
		{3, [2]int{388, 400}, 4, 1},                                // canMapHostMemory
		{10, [2]int{656, 688}, 4, 1},                               // cooperativeLaunch
		{24, [2]int{772, 652}, 4, 1},                               // managedMemory
		{9, [2]int{780, 676}, 4, 1},                                // concurrentManagedAccess
		{85, [2]int{absent, 604}, 4, 1},                            // unifiedAddressing
		{90, [2]int{absent, 728}, 4, 1},                            // hostRegisterSupported
		{4, [2]int{absent, 684}, 4, 1},                             // canUseHostPointerForRegisteredMem
		{88, [2]int{absent, 744}, 4, 1},                            // memoryPoolsSupported
		{78, [2]int{absent, 628}, 4, 1},                            // streamPrioritiesSupported
	}
}

func (r *Runtime) capacity() uint64 { return uint64(r.device.Chip.DRAM.Capacity) << 30 }

// computeCapability reads gfx942 as 9.4, and gfx1100 as 11.0.
func (r *Runtime) computeCapability() (major, minor int) {
	target := r.device.Chip.Target
	version, _ := strconv.Atoi(target[len("gfx") : len(target)-1])
	return version / 10, version % 10
}

func (r *Runtime) fillProperties(l layout) func(*byte, int32) error {
	return func(start *byte, device int32) error {
		if device != 0 {
			return errInvalidDevice
		}
		fields := cBytes(start, l.size)
		clear(fields)
		putString(fields[:nameBytes], r.device.Chip.Product)
		putString(fields[l.archName:][:nameBytes], r.device.Chip.Target)
		for _, p := range r.properties() {
			if offset := p.offsets[l.index]; offset != absent {
				copy(fields[offset:][:p.bytes], binary.LittleEndian.AppendUint64(nil, uint64(p.value)))
			}
		}
		return nil
	}
}

func (r *Runtime) attribute(result *int32, attribute, device int32) error {
	switch {
	case device != 0:
		return errInvalidDevice
	case attribute < 0 || attribute > lastSharedAttribute && attribute < firstAMDAttribute || attribute > lastAMDAttribute:
		return fmt.Errorf("%w: there is no device attribute %d", errInvalidValue, attribute)
	}
	*result = 0
	for _, p := range r.properties() {
		if p.attribute == attribute {
			*result = int32(min(p.value, math.MaxInt32))
		}
	}
	return nil
}

func onlyDevice(device int32) error {
	if device != 0 {
		return errInvalidDevice
	}
	return nil
}

func (r *Runtime) defineDevice() {
	const theContext address = firstHandle
	r.define("hipGetDeviceProperties hipGetDevicePropertiesR0000", r.fillProperties(rocm5Layout))
	r.define("hipGetDevicePropertiesR0600", r.fillProperties(rocm6Layout))
	r.define("hipDeviceGetAttribute", r.attribute)
	r.define("hipGetDeviceCount", always[int32](1))
	r.define(`hipGetDevice hipCtxGetDevice hipChooseDevice hipChooseDeviceR0000 hipChooseDeviceR0600 hipDeviceGetByPCIBusId
		hipGetDeviceFlags hipCtxGetFlags hipDeviceGetCacheConfig hipDeviceGetSharedMemConfig hipDeviceCanAccessPeer`, always[int32](0))
	r.define("hipSetDevice hipDevicePrimaryCtxRelease hipDevicePrimaryCtxSetFlags", onlyDevice)
	r.define("hipDeviceGet", func(device *int32, ordinal int32) error { *device = 0; return onlyDevice(ordinal) })
	r.define("hipDeviceGetName", func(name *byte, size int32) { putString(cBytes(name, int(size)), r.device.Chip.Product) })
	r.define("hipDeviceGetPCIBusId", func(id *byte, size int32) { putString(cBytes(id, int(size)), "0000:00:00.0") })
	r.define("hipDeviceGetUuid", always([16]byte{}))
	r.define("hipDeviceTotalMem", always(r.capacity()))
	r.define("hipDeviceComputeCapability", func(major, minor *int32) {
		first, second := r.computeCapability()
		*major, *minor = int32(first), int32(second)
	})
	r.define("hipRuntimeGetVersion hipDriverGetVersion", func(version *int32) { *version = int32(r.release * 10_000_000) })
	r.define("hipCtxCreate hipCtxGetCurrent hipCtxPopCurrent hipDevicePrimaryCtxRetain", always(theContext))
	r.define("hipDeviceSynchronize hipCtxSynchronize", r.healthy)
	r.define("hipDeviceReset hipDevicePrimaryCtxReset", r.reset)
	// These are hints and choices that change nothing on one simulated device.
	r.define(`hipInit hipSetDeviceFlags hipSetValidDevices hipCtxDestroy hipCtxSetCurrent hipCtxPushCurrent
		hipDeviceSetCacheConfig hipDeviceSetSharedMemConfig hipFuncSetCacheConfig hipFuncSetSharedMemConfig hipFuncSetAttribute
		hipMemAdvise hipMemAdvise_v2 hipMemPrefetchAsync hipMemPrefetchAsync_v2 hipStreamAttachMemAsync
		hipDeviceSetMemPool hipMemPoolSetAttribute hipMemPoolSetAccess hipMemPoolTrimTo hipMemPoolDestroy`, func() {})
}

// reset frees what the program allocated, and forgets a fault.
func (r *Runtime) reset() error {
	r.fault = success
	for base, a := range r.allocations {
		if a.kind != managedVariable {
			if err := r.discard(base); err != nil {
				return err
			}
		}
	}
	return nil
}
