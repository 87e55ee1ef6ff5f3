package main

// Each pair's kind and lines were written down before it first ran. Tuning to any of them ends its use here.
var unseen = set{"unseen.hip", []pair{
	{name: "encode", kind: "scattered-access", lines: []string{"features[i * 16 + f]"}, edit: []string{"features[i * 16 + f]", "features[f * n + i]"},
		launch: "128 256 f32:32768=rand f32:524288"},
	{name: "power_iteration", kind: "costly-math", lines: []string{"sqrtf("}, edit: []string{"1 / sqrtf(", "__frsqrt_rn("},
		launch: "64 256 f32:32768=rand i32=50"},
	{name: "digit_sums", kind: "costly-math", lines: []string{"% base"}, edit: []string{"% base", "% 16"},
		launch: "64 256 u32:16384=iota u32=16 i32=100"},
	{name: "segment_scan", kind: "bank-conflicts", lines: []string{"running = segments["}, edit: []string{"pitch = 16", "pitch = 17"},
		launch: "24 256 f32:98304=rand f32:6144"},
	{name: "substep", kind: "idle-lanes", lines: []string{"stiff ? 400"}, edit: []string{"threadIdx.x % 8 == 0", "blockIdx.x < gridDim.x / 8"},
		launch: "64 256 f32:16384=rand"},
	{name: "bin_rows", kind: "occupancy", edit: []string{"bins[8192]", "bins[64]"}, launch: "256 64 u32:262144=iota u32:16384 i32=16"},
	{name: "polynomial", kind: "scalar-wait", lines: []string{"coefficients[d]"},
		edit: []string{"#pragma unroll 1\n  for (int d", "#pragma unroll 4\n  for (int d"}, launch: "8 256 f32:512=rand f32:2048=rand i32=512"},

	{name: "swiglu", triton: "swiglu.py", kind: "memory-roof", lines: []string{"tl.load(", "tl.store("}, edit: []string{"*fp32 *fp32 *fp32", "*fp16 *fp16 *fp16"},
		launch: "256 - f32:524288 f32:524288 f32:524288"},
	{name: "matmul_tiles", triton: "matmul.py", kind: "small-grid", setup: []string{"TILE=64", "TILE=128"}, edit: []string{"TILE=128", "TILE=64"},
		launch: "2,1 - f16:262144=rand f16:131072=rand f16:32768 i32=128 i32=1024", relaunch: "4,2", warmup: 1},
	{name: "bias_gradient", triton: "bias_gradient.py", kind: "atomics", lines: []string{"tl.atomic_add("},
		edit:   []string{"gradient + columns[None, :] + 0 * rows[:, None], block", "gradient + columns, tl.sum(block, 0)"},
		launch: "128 - f32:262144=rand f32:128"},
}}
