//go:build linux

package hip

import (
	"cmp"

	"github.com/wavesim/wavesim/internal/code/codeobj"
	"github.com/wavesim/wavesim/internal/gpu"
	"github.com/wavesim/wavesim/internal/gpu/dispatch"
)

// functionAttributes is hipFuncAttributes.
type functionAttributes struct {
	binaryVersion, cacheMode                               int32
	constantBytes, scratchBytes                            uint64
	mostDynamicLDS, largestBlock, registers, carveout, ptx int32
	ldsBytes                                               uint64
}

func (r *Runtime) defineOccupancy() {
	r.define(`hipOccupancyMaxActiveBlocksPerMultiprocessor hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
		hipModuleOccupancyMaxActiveBlocksPerMultiprocessor hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags`, r.activeBlocks)
	r.define("hipOccupancyMaxPotentialBlockSize hipModuleOccupancyMaxPotentialBlockSize hipModuleOccupancyMaxPotentialBlockSizeWithFlags",
		r.bestBlock)
	r.define("hipFuncGetAttributes", func(result *functionAttributes, f address) (err error) {
		*result, err = r.functionAttributes(f)
		return err
	})
	r.define("hipFuncGetAttribute", func(result *int32, attribute uint32, f address) error {
		a, err := r.functionAttributes(f)
		values := []int32{ // in the order of hipFunction_attribute
			a.largestBlock, int32(a.ldsBytes), int32(a.constantBytes), int32(a.scratchBytes), a.registers,
			a.ptx, a.binaryVersion, a.cacheMode, a.mostDynamicLDS, a.carveout,
		}
		if int(attribute) >= len(values) {
			return errInvalidValue
		}
		*result = values[attribute]
		return err
	})
}

// blocksPerUnit is 0 if not even one fits.
func (r *Runtime) blocksPerUnit(k *codeobj.Kernel, items int, dynamicLDS uint64) int {
	c := r.device.Chip
	fit, _ := dispatch.Fit(c, gpu.DemandOf(k, items, k.Descriptor.LDSBytes()+int(min(dynamicLDS, uint64(c.LDS.Bytes)+1))))
	return fit.Groups
}

func (r *Runtime) largestBlock(k *codeobj.Kernel) int {
	return cmp.Or(k.MaxBlock, r.device.Chip.Unit.WorkgroupSize)
}

func (r *Runtime) activeBlocks(result *int32, f address, items int32, dynamicLDS uint64) error {
	k, err := r.kernel(f)
	if err != nil {
		return err
	}
	if items < 1 {
		return errInvalidValue
	}
	*result = int32(r.blocksPerUnit(k.found, int(items), dynamicLDS))
	return nil
}

// bestBlock finds the largest block that keeps the most work-items resident, and the grid that fills the chip with it.
func (r *Runtime) bestBlock(grid, block *int32, f address, dynamicLDS uint64, limit int32) error {
	k, err := r.kernel(f)
	if err != nil {
		return err
	}
	largest, wave, most := r.largestBlock(k.found), k.found.Descriptor.WaveSize(), 0
	if limit > 0 {
		largest = min(largest, int(limit))
	}
	*grid, *block = 0, 0
	for items := largest; items > 0; items = (items - 1) / wave * wave {
		if blocks := r.blocksPerUnit(k.found, items, dynamicLDS); blocks*items > most {
			most, *grid, *block = blocks*items, int32(blocks*r.device.Chip.Units()), int32(items)
		}
	}
	return nil
}

func (r *Runtime) functionAttributes(f address) (functionAttributes, error) {
	k, err := r.kernel(f)
	if err != nil {
		return functionAttributes{}, err
	}
	d := &k.found.Descriptor
	major, minor := r.computeCapability()
	return functionAttributes{
		binaryVersion: int32(10*major + minor), scratchBytes: uint64(d.ScratchBytes()), ldsBytes: uint64(d.LDSBytes()),
		mostDynamicLDS: int32(r.device.Chip.LDS.WorkgroupBytes - d.LDSBytes()),
		largestBlock:   int32(r.largestBlock(k.found)), registers: int32(d.VGPRs()),
	}, nil
}
