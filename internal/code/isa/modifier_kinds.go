package isa

import "slices"

// modifierKinds says, for each modifier that table/formats.txt places, where
// an Inst keeps it and how it is written.
var modifierKinds = map[string]struct {
	accessor
	syntax
}{
	"clamp":     {flagAt(func(in *Inst) *bool { return &in.Clamp }), bareWord("clamp")},
	"omod":      {numberAt(func(in *Inst) *Omod { return &in.Omod }), outputMultiplier},
	"op_sel":    {numberAt(func(in *Inst) *uint8 { return &in.OpSel }), bitList},
	"op_sel_hi": {numberAt(func(in *Inst) *uint8 { return &in.OpSelHi }), bitList},
	"neg_lo":    {numberAt(func(in *Inst) *uint8 { return &in.NegLo }), bitList},
	"neg_hi":    {numberAt(func(in *Inst) *uint8 { return &in.NegHi }), bitList},
	"bitop3":    {numberAt(func(in *Inst) *uint8 { return &in.BitOp3 }), numeric("bitop3", 11)},

	"dst_sel":    {numberAt(func(in *Inst) *Sel { return &in.DstSel }), selection},
	"src0_sel":   {numberAt(func(in *Inst) *Sel { return &in.SrcSel[0] }), selection},
	"src1_sel":   {numberAt(func(in *Inst) *Sel { return &in.SrcSel[1] }), selection},
	"dst_unused": {numberAt(func(in *Inst) *Unused { return &in.DstUnused }), unusedBits},

	"dpp_ctrl":        {numberAt(func(in *Inst) *uint16 { return &in.DPPCtrl }), dppControl},
	"row_mask":        {numberAt(func(in *Inst) *uint8 { return &in.RowMask }), numeric("row_mask", 0).shown(15)},
	"bank_mask":       {numberAt(func(in *Inst) *uint8 { return &in.BankMask }), numeric("bank_mask", 0).shown(15)},
	"bound_ctrl":      {flagAt(func(in *Inst) *bool { return &in.BoundCtrl }), boundControl},
	"swap_bound_ctrl": {flagAt(func(in *Inst) *bool { return &in.BoundCtrl }), boundControl},
	"fi":              {flagAt(func(in *Inst) *bool { return &in.FI }), decimal("fi")},
	"swap_fi":         {flagAt(func(in *Inst) *bool { return &in.FI }), decimal("fi")},
	"dpp8":            {numberAt(func(in *Inst) *uint32 { return &in.LaneSel }), laneSelection},
	"dpp8_fi":         {flagAt(func(in *Inst) *bool { return &in.FI }), dpp8FetchInactive},

	"cbsz": {numberAt(func(in *Inst) *uint8 { return &in.CBSZ }), decimal("cbsz")},
	"abid": {numberAt(func(in *Inst) *uint8 { return &in.ABID }), decimal("abid")},
	"blgp": {numberAt(func(in *Inst) *uint8 { return &in.BLGP }), decimal("blgp")},
	"neg":  {numberAt(func(in *Inst) *uint8 { return &in.BLGP }), bitList},

	"matrix_a_fmt":       {numberAt(func(in *Inst) *uint8 { return &in.CBSZ }), matrixFormat},
	"matrix_a_scale":     {numberAt(func(in *Inst) *uint8 { return &in.ScaleRow[0] }), scaleRow},
	"matrix_a_scale_fmt": {numberAt(func(in *Inst) *uint8 { return &in.ScaleFormat[0] }), scaleFormat},
	"matrix_a_reuse":     {flagAt(func(in *Inst) *bool { return &in.Reuse[0] }), bareWord("matrix_a_reuse")},
	"matrix_b_fmt":       {numberAt(func(in *Inst) *uint8 { return &in.BLGP }), matrixFormat},
	"matrix_b_scale":     {numberAt(func(in *Inst) *uint8 { return &in.ScaleRow[1] }), scaleRow},
	"matrix_b_scale_fmt": {numberAt(func(in *Inst) *uint8 { return &in.ScaleFormat[1] }), scaleFormat},
	"matrix_b_reuse":     {flagAt(func(in *Inst) *bool { return &in.Reuse[1] }), bareWord("matrix_b_reuse")},
	"index_key":          {numberAt(func(in *Inst) *uint8 { return &in.ABID }), decimal("index_key")},
	"src_byte":           {numberAt(func(in *Inst) *uint8 { return &in.ByteSel }), decimal("byte_sel")},
	"dst_byte":           {numberAt(func(in *Inst) *uint8 { return &in.ByteSel }), decimal("byte_sel")},
	"scale_sel":          {numberAt(func(in *Inst) *uint8 { return &in.ScaleSel }), decimal("scale_sel")},

	"policy":        {policyAccessor, cachePolicy},
	"nv":            {flagAt(func(in *Inst) *bool { return &in.NV }), bareWord("nv")},
	"scale_offset":  {flagAt(func(in *Inst) *bool { return &in.ScaleOffset }), bareWord("scale_offset")},
	"buffer_offset": {numberAt(func(in *Inst) *int32 { return &in.Offset }), bufferOffset},
	"offset":        {numberAt(func(in *Inst) *int32 { return &in.Offset }), decimal("offset")},
	"signed_offset": {numberAt(func(in *Inst) *int32 { return &in.Offset }), signedOffset},
	"flat_offset":   {numberAt(func(in *Inst) *int32 { return &in.Offset }), flatOffset},
	"swizzle":       {numberAt(func(in *Inst) *int32 { return &in.Offset }), swizzle},
	"offset0":       {numberAt(func(in *Inst) *uint8 { return &in.Offset0 }), decimal("offset0")},
	"offset1":       {numberAt(func(in *Inst) *uint8 { return &in.Offset1 }), decimal("offset1")},
	"format":        {numberAt(func(in *Inst) *uint8 { return &in.Format }), bufferFormat},
	"glc":           {flagAt(func(in *Inst) *bool { return &in.GLC }), bareWord("glc")},
	"slc":           {flagAt(func(in *Inst) *bool { return &in.SLC }), bareWord("slc")},
	"dlc":           {flagAt(func(in *Inst) *bool { return &in.DLC }), bareWord("dlc")},
	"scc":           {flagAt(func(in *Inst) *bool { return &in.SCC }), bareWord("scc")},
	"offen":         {flagAt(func(in *Inst) *bool { return &in.Offen }), bareWord("offen")},
	"idxen":         {flagAt(func(in *Inst) *bool { return &in.Idxen }), bareWord("idxen")},
	"lds":           {flagAt(func(in *Inst) *bool { return &in.LDS }), bareWord("lds")},
	"gds":           {flagAt(func(in *Inst) *bool { return &in.GDS }), bareWord("gds")},
	"tfe":           {flagAt(func(in *Inst) *bool { return &in.TFE }), bareWord("tfe")},

	"dmask":     {numberAt(func(in *Inst) *uint8 { return &in.Graphics.DMask }), numeric("dmask", 0)},
	"dim":       {numberAt(func(in *Inst) *uint8 { return &in.Graphics.Dim }), imageDimension},
	"unorm":     {flagAt(func(in *Inst) *bool { return &in.Graphics.Unorm }), bareWord("unorm")},
	"r128":      {flagAt(func(in *Inst) *bool { return &in.Graphics.R128 }), bareWord("r128")},
	"a16":       {flagAt(func(in *Inst) *bool { return &in.Graphics.A16 }), bareWord("a16")},
	"d16":       {flagAt(func(in *Inst) *bool { return &in.Graphics.D16 }), bareWord("d16")},
	"lwe":       {flagAt(func(in *Inst) *bool { return &in.Graphics.LWE }), bareWord("lwe")},
	"done":      {flagAt(func(in *Inst) *bool { return &in.Graphics.Done }), bareWord("done")},
	"compr":     {flagAt(func(in *Inst) *bool { return &in.Graphics.Compr }), bareWord("compr")},
	"vm":        {flagAt(func(in *Inst) *bool { return &in.Graphics.VM }), bareWord("vm")},
	"row_en":    {flagAt(func(in *Inst) *bool { return &in.Graphics.RowEn }), bareWord("row_en")},
	"high":      {flagAt(func(in *Inst) *bool { return &in.Graphics.High }), bareWord("high")},
	"wait_exp":  {numberAt(func(in *Inst) *uint8 { return &in.Graphics.Wait }), decimal("wait_exp").shown(0)},
	"wait_vdst": {numberAt(func(in *Inst) *uint8 { return &in.Graphics.Wait }), decimal("wait_vdst").shown(0)},

	"wait_va_vdst": {numberAt(func(in *Inst) *uint8 { return &in.Graphics.Wait }), decimal("wait_va_vdst").shown(0)},
	"wait_vm_vsrc": {numberAt(func(in *Inst) *uint8 { return &in.Graphics.WaitSources }), decimal("wait_vm_vsrc").shown(0)},
}

// cdna3CacheKeys respell the cache policy of vector memory on gfx942 and gfx950.
var cdna3CacheKeys = map[string][]string{"glc": bareWord("sc0").keys, "slc": bareWord("nt").keys, "scc": bareWord("sc1").keys}

var (
	selection  = choice("BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD").shown(uint32(Dword))
	unusedBits = func() syntax {
		s := choice("UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE").shown(uint32(UnusedPreserve))
		s.fromField = func(_ *modifier, value uint32) (uint32, bool) { return value % 3, true } // LLVM reads the reserved 3 as 0
		return s
	}()
)

var (
	matrixFormat = choice("MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4").numbered()
	scaleRow     = choice("MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1").numbered()
	scaleFormat  = choice("MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3").numbered()
)

var outputMultiplier = syntax{
	keys: []string{"mul", "div"},
	write: func(text []byte, _ *modifier, value uint32) []byte {
		return append(text, [...]string{OmodMul2: "mul:2", OmodMul4: "mul:4", OmodDiv2: "div:2"}[value]...)
	},
	read: func(p *parser, _ *modifier, key string, _ uint32) (uint32, error) {
		start := p.Pos()
		n, err := p.keyValue(key, 1, 4)
		factors := map[string][]uint32{"mul": {OmodNone: 1, OmodMul2: 2, OmodMul4: 4}, "div": {OmodNone: 1, OmodDiv2: 2}}
		omod := slices.Index(factors[key], n)
		if err == nil && omod < 0 {
			err = p.ErrorAt(start, "the output multipliers are mul:2, mul:4 and div:2")
		}
		return uint32(omod), err
	},
}

// flatOffset has no sign, but a field with room for one.
var flatOffset = func() syntax {
	s := decimal("offset")
	s.inert = 1 << 12
	return s
}()

// bufferOffset is printed with a sign, but may not be negative.
var bufferOffset = func() syntax {
	s := signedOffset
	s.read = func(p *parser, m *modifier, key string, _ uint32) (uint32, error) {
		return p.keyValue(key, 0, int64(m.field.max()/2))
	}
	return s
}()

var signedOffset = syntax{
	keys: []string{"offset"},
	write: func(text []byte, m *modifier, value uint32) []byte {
		return appendDecimal(m.appendKey(text), int32(value))
	},
	read: func(p *parser, m *modifier, key string, _ uint32) (uint32, error) {
		high := int64(m.field.max() / 2)
		return p.keyValue(key, -high-1, high)
	},
	toField: func(m *modifier, value uint32) (uint32, bool) {
		return value & m.field.max(), signExtend(value, m.field.width()) == value
	},
	fromField: func(m *modifier, value uint32) (uint32, bool) { return signExtend(value, m.field.width()), true },
}

func signExtend(value uint32, bits uint8) uint32 {
	return uint32(int32(value<<(32-bits)) >> (32 - bits))
}
