kernel void sum(global const float *x, global float *out, global int *count) {
  local float part[64];
  part[get_local_id(0)] = sqrt(fabs(x[min((uint)get_global_id(0), 99u)]));
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_group_id(0)] = part[0] + part[63];
  atomic_inc(count);
}
