package isa

import "cmp"

// renamed holds the instructions that gfx12 spells anew, with the meaning unchanged.
var renamed = map[string]string{
	"s_add_co_u32": "s_add_u32", "s_sub_co_u32": "s_sub_u32", "s_add_co_i32": "s_add_i32", "s_sub_co_i32": "s_sub_i32",
	"s_add_co_ci_u32": "s_addc_u32", "s_sub_co_ci_u32": "s_subb_u32", "s_addk_co_i32": "s_addk_i32",
	"s_get_pc_i64": "s_getpc_b64", "s_set_pc_i64": "s_setpc_b64", "s_swap_pc_i64": "s_swappc_b64",
	"s_call_i64": "s_call_b64", "s_rfe_i64": "s_rfe_b64", "s_wait_alu": "s_waitcnt_depctr",
	"v_mad_co_u64_u32": "v_mad_u64_u32", "v_mad_co_i64_i32": "v_mad_i64_i32",
}

// OriginalName returns the name by which the first targets to have an instruction know it.
func OriginalName(name string) string { return cmp.Or(renamed[name], name) }
