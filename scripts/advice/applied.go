package main

var applied = set{"applied.hip", []pair{
	{name: "jacobi", kind: "scattered-access", lines: []string{"next[at] ="},
		edit:   []string{"int y = blockIdx.x * blockDim.x + threadIdx.x + 1, x =", "int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y ="},
		launch: "6,96 64,4 f32:148996=rand f32:148996 i32=386"},
	{name: "recurrent_cell", kind: "costly-math", lines: []string{"h = squash("}, edit: []string{"1 / (1 + expf(-x))", "__builtin_amdgcn_rcpf(1 + __expf(-x))"},
		launch: "64 256 f32:16384=rand f32:16384=rand i32=60"},
	{name: "refine_corners", kind: "idle-lanes", lines: []string{"if (t % 4 != 0)"}, edit: []string{
		"if (t % 4 != 0) return", "if (t >= blockDim.x / 4) return", "blockDim.x + t;", "blockDim.x + 4 * t;",
	}, launch: "128 256 f32:32768=rand i32=100"},
	{name: "gram", kind: "bank-conflicts", lines: []string{"product += near"}, edit: []string{"far[32][32]", "far[32][33]"},
		launch: "4,4 32,32 f32:16384=rand f32:16384 i32=128 i32=128"},
	{name: "column_peaks", kind: "atomics", lines: []string{"atomicMax("}, edit: []string{
		"atomicMax(&peaks[column], image[r * blockDim.x + column]);", "peak = max(peak, image[r * blockDim.x + column]);\n  atomicMax(&peaks[column], peak);",
	}, launch: "64 256 i32:524288=iota i32:256 i32=32"},
	{name: "mix", kind: "scratch", lines: []string{"state[j] = state[j] * by", "rotate(state"}, edit: []string{"__attribute__((noinline)) ", ""},
		launch: "64 256 f32:16384=rand i32=40"},
	{name: "leapfrog", kind: "memory-roof", lines: []string{"Real v =", "position[i] +=", "velocity[i] = v"}, edit: []string{"using Real = double", "using Real = float"},
		launch: "64 256 f64:524288 f64:524288 f64:524288 i32=524288"},

	{name: "rms_rows", triton: "rms_norm.py", kind: "small-grid", setup: []string{"ROWS=1", "ROWS=64"}, edit: []string{"ROWS=64", "ROWS=2"},
		launch: "3 - f32:196608=rand f32:196608", relaunch: "96"},
	{name: "rms_warps", triton: "rms_norm.py", kind: "scratch", lines: []string{"tl.load(", "tl.sum(", "tl.store("},
		setup: []string{"WIDTH=1024, num_warps=4", "WIDTH=32768, num_warps=1"}, edit: []string{"num_warps=1", "num_warps=8"},
		launch: "32 - f32:1048576=rand f32:1048576"},
	{name: "weighted_rows", triton: "weighted_rows.py", kind: "memory-wait", lines: []string{"tl.load("}, edit: []string{"UNROLL=1", "UNROLL=4"},
		launch: "16 - f16:524288=rand f32:128=rand f32:4096 i32=128 i32=4096"},
}}
