package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo's Load and Store move a float64 with an SSE instruction. Among AVX
// instructions that stalls some CPUs for tens of nanoseconds, so use these.

func (s isa) broadcast(from gotypes.Component) reg.VecVirtual {
	v := s.vector()
	build.VBROADCASTSD(address(from), v)
	return v
}

func storeFloat(v reg.VecVirtual, to gotypes.Component) { build.VMOVSD(v.AsX(), address(to)) }

func address(c gotypes.Component) operand.Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}
