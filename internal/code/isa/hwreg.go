package isa

import (
	"fmt"
	"strings"
)

// A symbol is a name that a number has on some targets.
type symbol struct {
	value uint32
	name  string
	on    targetSet
}

type symbols []symbol

func (list symbols) nameOf(target Target, value uint32) string {
	for _, s := range list {
		if s.value == value && s.on.has(target) {
			return s.name
		}
	}
	return ""
}

// symbolOrNumber reads a name from the list, or a number up to high.
func (p *parser) symbolOrNumber(list symbols, what string, high int64) (value uint32, named bool, err error) {
	start := p.Pos()
	word := p.Ident()
	for _, s := range list {
		if s.name == word {
			if named = true; s.on.has(p.arch.Target) {
				return s.value, true, nil
			}
		}
	}
	if named {
		return 0, true, p.ErrorAt(start, "%s has no %s", p.arch.Target, word)
	}
	p.Seek(start)
	value, err = p.bounded(what, 0, high)
	return value, false, err
}

const beforeGFX12 = onGFX9 | onGFX11

// hardwareRegisters gives the name that is printed first.
var hardwareRegisters = symbols{
	{1, "HW_REG_WAVE_MODE", onGFX12}, {2, "HW_REG_WAVE_STATUS", onGFX12}, {4, "HW_REG_WAVE_STATE_PRIV", onGFX12},
	{5, "HW_REG_WAVE_GPR_ALLOC", onGFX12}, {6, "HW_REG_WAVE_LDS_ALLOC", onGFX12},
	{10, "HW_REG_PERF_SNAPSHOT_DATA", onGFX12}, {11, "HW_REG_PERF_SNAPSHOT_PC_LO", onGFX12}, {12, "HW_REG_PERF_SNAPSHOT_PC_HI", onGFX12},
	{15, "HW_REG_PERF_SNAPSHOT_DATA1", onGFX12}, {16, "HW_REG_PERF_SNAPSHOT_DATA2", onGFX12},
	{17, "HW_REG_WAVE_EXCP_FLAG_PRIV", onGFX12}, {18, "HW_REG_WAVE_EXCP_FLAG_USER", onGFX12}, {19, "HW_REG_WAVE_TRAP_CTRL", onGFX12},
	{20, "HW_REG_WAVE_SCRATCH_BASE_LO", onGFX12}, {21, "HW_REG_WAVE_SCRATCH_BASE_HI", onGFX12},
	{23, "HW_REG_WAVE_HW_ID1", onGFX12}, {24, "HW_REG_WAVE_HW_ID2", onGFX12}, {26, "HW_REG_WAVE_SCHED_MODE", onGFX12},
	{29, "HW_REG_SHADER_CYCLES_LO", onGFX12}, {30, "HW_REG_SHADER_CYCLES_HI", onGFX12},
	{31, "HW_REG_WAVE_DVGPR_ALLOC_LO", onGFX12}, {32, "HW_REG_WAVE_DVGPR_ALLOC_HI", onGFX12},
	{28, "HW_REG_IB_STS2", on(GFX1250)}, {33, "HW_REG_XNACK_STATE_PRIV", on(GFX1250)}, {34, "HW_REG_XNACK_MASK", on(GFX1250)},
	{4, "HW_REG_STATE_PRIV", onGFX12}, {17, "HW_REG_EXCP_FLAG_PRIV", onGFX12}, {18, "HW_REG_EXCP_FLAG_USER", onGFX12},
	{19, "HW_REG_TRAP_CTRL", onGFX12}, {20, "HW_REG_SCRATCH_BASE_LO", onGFX12}, {21, "HW_REG_SCRATCH_BASE_HI", onGFX12},
	{31, "HW_REG_DVGPR_ALLOC_LO", onGFX12}, {32, "HW_REG_DVGPR_ALLOC_HI", onGFX12},

	{1, "HW_REG_MODE", onAll}, {2, "HW_REG_STATUS", onAll}, {3, "HW_REG_TRAPSTS", beforeGFX12}, {4, "HW_REG_HW_ID", onGFX9},
	{5, "HW_REG_GPR_ALLOC", onAll}, {6, "HW_REG_LDS_ALLOC", onAll}, {7, "HW_REG_IB_STS", onAll}, {15, "HW_REG_SH_MEM_BASES", beforeGFX12},
	{16, "HW_REG_TBA_LO", onGFX9}, {17, "HW_REG_TBA_HI", onGFX9}, {18, "HW_REG_TMA_LO", onGFX9}, {19, "HW_REG_TMA_HI", onGFX9},
	{20, "HW_REG_XCC_ID", onCDNA3}, {21, "HW_REG_SQ_PERF_SNAPSHOT_DATA", onCDNA3}, {22, "HW_REG_SQ_PERF_SNAPSHOT_DATA1", onCDNA3},
	{23, "HW_REG_SQ_PERF_SNAPSHOT_PC_LO", onCDNA3}, {24, "HW_REG_SQ_PERF_SNAPSHOT_PC_HI", onCDNA3},
	{18, "HW_REG_PERF_SNAPSHOT_PC_LO", onGFX11}, {19, "HW_REG_PERF_SNAPSHOT_PC_HI", onGFX11},
	{20, "HW_REG_FLAT_SCR_LO", onGFX11}, {21, "HW_REG_FLAT_SCR_HI", onGFX11}, {23, "HW_REG_HW_ID1", onRDNA},
	{24, "HW_REG_HW_ID2", onRDNA}, {27, "HW_REG_PERF_SNAPSHOT_DATA", onGFX11}, {29, "HW_REG_SHADER_CYCLES", onGFX11},
}

func writeHWReg(text []byte, target Target, value uint32) []byte {
	id, offset, size := (&Inst{Modifiers: Modifiers{Imm: uint16(value)}}).HWReg()
	text = append(text, "hwreg("...)
	if name := hardwareRegisters.nameOf(target, uint32(id)); name != "" {
		text = append(text, name...)
	} else {
		text = appendDecimal(text, id)
	}
	if offset != 0 || size != 32 {
		text = fmt.Appendf(text, ", %d, %d", offset, size)
	}
	return append(text, ')')
}

// readHWReg reads hwreg(ID), hwreg(ID, OFFSET, SIZE) or {id: ID, offset: OFFSET, size: SIZE}.
func readHWReg(p *parser) (value uint32, err error) {
	keyed := p.Accept("{")
	if !keyed && !p.acceptCall("hwreg") {
		return 0, nil
	}
	keys, parts := []string{"id", "offset", "size"}, []uint32{0, 0, 32}
	count := uint32(0)
	for more := true; more && count < 3; more = p.Accept(",") {
		i := count
		if count++; keyed {
			if i, err = p.oneOf(keys); err != nil {
				return 0, err
			}
			p.Accept(":")
		}
		if i == 0 {
			parts[0], _, err = p.symbolOrNumber(hardwareRegisters, "the register", 63)
		} else {
			parts[i], err = p.bounded("the "+keys[i], int64(i-1), int64(30+i))
		}
		if err != nil {
			return 0, err
		}
	}
	if !keyed && count == 2 {
		return 0, p.Unexpected("a comma and the size")
	}
	return parts[0] | parts[1]<<6 | (parts[2]-1)<<11, p.Expect(map[bool]string{false: ")", true: "}"}[keyed])
}

var messages = symbols{
	{1, "MSG_INTERRUPT", onAll}, {2, "MSG_GS", onGFX9}, {3, "MSG_GS_DONE", onGFX9}, {4, "MSG_SAVEWAVE", onGFX9},
	{2, "MSG_HS_TESSFACTOR", onRDNA}, {3, "MSG_DEALLOC_VGPRS", onRDNA},
	{5, "MSG_STALL_WAVE_GEN", beforeGFX12}, {6, "MSG_HALT_WAVES", beforeGFX12}, {7, "MSG_ORDERED_PS_DONE", onGFX9},
	{8, "MSG_EARLY_PRIM_DEALLOC", onGFX9}, {9, "MSG_GS_ALLOC_REQ", onAll}, {10, "MSG_GET_DOORBELL", onGFX9},
	{15, "MSG_SYSMSG", onAll},
	{128, "MSG_RTN_GET_DOORBELL", onRDNA}, {129, "MSG_RTN_GET_DDID", onRDNA}, {130, "MSG_RTN_GET_TMA", onRDNA},
	{131, "MSG_RTN_GET_REALTIME", onRDNA}, {132, "MSG_RTN_SAVE_WAVE", onRDNA}, {133, "MSG_RTN_GET_TBA", onRDNA},
	{134, "MSG_RTN_GET_TBA_TO_PC", onRDNA}, {135, "MSG_RTN_GET_SE_AID_ID", onGFX12},
	{10, "MSG_SAVEWAVE_HAS_TDM", on(GFX1250)}, {136, "MSG_RTN_GET_CLUSTER_BARRIER_STATE", on(GFX1250)},
}

var geometryOperations = symbols{{0, "GS_OP_NOP", onAll}, {1, "GS_OP_CUT", onAll}, {2, "GS_OP_EMIT", onAll}, {3, "GS_OP_EMIT_CUT", onAll}}

// messageOperations holds the operations of the messages that need one.
var messageOperations = map[string]symbols{
	"MSG_GS": geometryOperations[1:], "MSG_GS_DONE": geometryOperations,
	"MSG_SYSMSG": {{1, "SYSMSG_OP_ECC_ERR_INTERRUPT", onAll}, {2, "SYSMSG_OP_REG_RD", onAll}, {4, "SYSMSG_OP_TTRACE_PC", onAll}},
}

// messageNames returns a message's symbolic arguments, or nil if it is no valid message.
func messageNames(target Target, id, operation, stream uint32) []string {
	name := messages.nameOf(target, id)
	operationName := messageOperations[name].nameOf(target, operation)
	switch {
	case name == "":
		return nil
	case messageOperations[name] == nil && operation == 0 && stream == 0:
		return []string{name}
	case strings.HasPrefix(operationName, "GS_") && operation != 0:
		return []string{name, operationName, fmt.Sprint(stream)}
	case operationName != "" && stream == 0:
		return []string{name, operationName}
	}
	return nil
}

func writeMessage(text []byte, target Target, value uint32) []byte {
	id, operation, stream := value&15, value>>4&7, value>>8&3
	if target.Has(WideMessageIDs) {
		id, operation, stream = value&255, 0, 0
	}
	if names := messageNames(target, id, operation, stream); names != nil {
		return append(text, "sendmsg("+strings.Join(names, ", ")+")"...)
	}
	if id|operation<<4|stream<<8 == value {
		return fmt.Appendf(text, "sendmsg(%d, %d, %d)", id, operation, stream)
	}
	return appendDecimal(text, value)
}

func readMessage(p *parser) (uint32, error) {
	start, target := p.Pos(), p.arch.Target
	if !p.acceptCall("sendmsg") {
		return 0, nil
	}
	var operation, stream uint32
	id, named, err := p.symbolOrNumber(messages, "the message", 15|int64(bit(target.Has(WideMessageIDs)))*255)
	if err == nil && p.Accept(",") {
		operation, _, err = p.symbolOrNumber(messageOperations[messages.nameOf(target, id)], "the operation", 7)
	}
	if err == nil && p.Accept(",") {
		stream, err = p.bounded("the stream", 0, 3)
	}
	if err == nil && named && messageNames(target, id, operation, stream) == nil {
		err = p.ErrorAt(start, "%s does not go with this operation and stream", messages.nameOf(target, id))
	}
	if err != nil {
		return 0, err
	}
	return id | operation<<4 | stream<<8, p.Expect(")")
}
