	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.text
	.globl generated_4b4515af3c61
	.p2align 8
	.type generated_4b4515af3c61,@function
generated_4b4515af3c61:
	s_load_dwordx2 s[4:5], s[0:1], 0x0
	v_and_b32 v0, 0x3ff, v0
	v_and_b32 v1, 64 - 1, v0
	s_mul_i32 s9, s2, 256
	v_add_u32 v2, s9, v0
	v_lshlrev_b32 v3, 2, v2
	v_and_b32 v3, 262144 - 1, v3
	v_lshlrev_b32 v4, 2, v0
	v_mov_b32 v5, v3
	v_readfirstlane_b32 s7, v0
	s_mul_hi_u32 s7, s7, 0x100000000 / 64
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	v_cvt_f32_u32 v\n, v1
	.endr
	s_mov_b32 s8, 3
	s_waitcnt lgkmcnt(0)
	s_mov_b64 s[16:17], s[4:5]
	s_mov_b32 s18, 262144
	s_mov_b32 s19, 0x20000
.Lloop:
	s_add_u32 s9, s7, s8
	s_and_b32 s9, s9, 3
	s_cbranch_scc1 .L1
	v_min_f32 v8, v8, v9
	v_sub_f32 v9, v9, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_sub_f32 v11, v11, v12
	v_sub_f32 v12, v12, v13
	v_mul_f32 v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_mul_f32 v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_sub_f32 v9, v9, v10
	v_min_f32 v10, v10, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_min_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_mul_f32 v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_sub_f32 v15, v15, v8
	v_mul_f32 v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_mul_f32 v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_fma_f32 v15, v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_mul_f32 v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_mul_f32 v14, 0.5, v15
	v_sub_f32 v15, v15, v8
	v_mul_f32 v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_sub_f32 v11, v11, v12
	v_sub_f32 v12, v12, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_max_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_min_f32 v8, v8, v9
	v_max_f32 v9, v9, v10
	v_mul_f32 v10, 0.5, v11
	v_mul_f32 v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_mul_f32 v13, 0.5, v14
	v_sub_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_sub_f32 v10, v10, v11
	v_mul_f32 v11, 0.5, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_max_f32 v13, v13, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_max_f32 v15, v15, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_max_f32 v12, v12, v13
	v_sub_f32 v13, v13, v14
	v_mul_f32 v14, 0.5, v15
	v_mul_f32 v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_sub_f32 v10, v10, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_min_f32 v12, v12, v13
	v_mul_f32 v13, 0.5, v14
	v_mul_f32 v14, 0.5, v15
	v_mul_f32 v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_max_f32 v11, v11, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_min_f32 v13, v13, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_min_f32 v15, v15, v8
	v_max_f32 v8, v8, v9
	v_mul_f32 v9, 0.5, v10
	v_min_f32 v10, v10, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_min_f32 v13, v13, v14
	v_max_f32 v14, v14, v15
	v_fma_f32 v15, v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_min_f32 v10, v10, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_min_f32 v12, v12, v13
	v_mul_f32 v13, 0.5, v14
	v_mul_f32 v14, 0.5, v15
	v_fma_f32 v15, v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_min_f32 v9, v9, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_sub_f32 v12, v12, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_fma_f32 v15, v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_mul_f32 v11, 0.5, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_max_f32 v13, v13, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_fma_f32 v15, v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_sub_f32 v12, v12, v13
	v_max_f32 v13, v13, v14
	v_mul_f32 v14, 0.5, v15
	v_mul_f32 v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_min_f32 v12, v12, v13
	v_mul_f32 v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_sub_f32 v15, v15, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_min_f32 v10, v10, v11
	v_mul_f32 v11, 0.5, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_sub_f32 v15, v15, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_max_f32 v11, v11, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_mul_f32 v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_sub_f32 v12, v12, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_sub_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_mul_f32 v8, 0.5, v9
	v_sub_f32 v9, v9, v10
	v_sub_f32 v10, v10, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_min_f32 v13, v13, v14
	v_fma_f32 v14, v14, 0.5, v15
	v_min_f32 v15, v15, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_sub_f32 v11, v11, v12
	v_max_f32 v12, v12, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_max_f32 v14, v14, v15
	v_max_f32 v15, v15, v8
	v_mul_f32 v8, 0.5, v9
	v_sub_f32 v9, v9, v10
	v_max_f32 v10, v10, v11
	v_mul_f32 v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_mul_f32 v14, 0.5, v15
	v_max_f32 v15, v15, v8
	v_min_f32 v8, v8, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_min_f32 v11, v11, v12
	v_mul_f32 v12, 0.5, v13
	v_mul_f32 v13, 0.5, v14
	v_min_f32 v14, v14, v15
	v_max_f32 v15, v15, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_mul_f32 v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_fma_f32 v11, v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_mul_f32 v13, 0.5, v14
	v_max_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_fma_f32 v10, v10, 0.5, v11
	v_min_f32 v11, v11, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_max_f32 v13, v13, v14
	v_max_f32 v14, v14, v15
	v_mul_f32 v15, 0.5, v8
	v_fma_f32 v8, v8, 0.5, v9
	v_fma_f32 v9, v9, 0.5, v10
	v_mul_f32 v10, 0.5, v11
	v_max_f32 v11, v11, v12
	v_fma_f32 v12, v12, 0.5, v13
	v_sub_f32 v13, v13, v14
	v_sub_f32 v14, v14, v15
	v_sub_f32 v15, v15, v8
	v_mul_f32 v8, 0.5, v9
.L1:
	s_barrier
	buffer_load_dword v6, v4, s[16:19], 0 offen
	s_waitcnt vmcnt(0)
	s_xor_b32 s12, s8, 28
	s_xor_b32 s12, s8, 33
	v_mul_f32 v8, 0.5, v9
	v_min_f32 v9, v9, v10
	v_mul_f32 v10, 0.5, v11
	v_mul_f32 v11, 0.5, v12
	v_mul_f32 v12, 0.5, v13
	v_fma_f32 v13, v13, 0.5, v14
	v_mul_f32 v14, 0.5, v15
	s_sub_u32 s8, s8, 1
	s_cmp_eq_u32 s8, 0
	s_cbranch_scc0 .Lloop
	global_store_dword v3, v8, s[4:5]
	s_endpgm
.Lfunction:
	v_add_f32 v8, v8, v9
	s_setpc_b64 s[22:23]
	.size generated_4b4515af3c61, . - generated_4b4515af3c61

	.rodata
	.p2align 6
	.amdhsa_kernel generated_4b4515af3c61
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_kernarg_size 8
		.amdhsa_group_segment_fixed_size 4096
		.amdhsa_next_free_vgpr 48
		.amdhsa_next_free_sgpr 24
		.amdhsa_accum_offset 48
	.end_amdhsa_kernel
