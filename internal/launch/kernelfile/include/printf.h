// clang turns OpenCL's printf into calls of this function only after it has
// dropped the device library's, which nothing used yet.
__attribute__((used, nodebug, visibility("hidden"))) global char *__printf_alloc(uint bytes) {
  enum { hidden_printf_buffer = 9, used = 0, room = 1, data = 2 };
  global uint *buffer = (global uint *)((constant ulong *)__builtin_amdgcn_implicitarg_ptr())[hidden_printf_buffer];
  uint start = buffer[used];
  do {
    if (start + bytes > buffer[room])
      return 0;
  } while (!__atomic_compare_exchange_n(buffer + used, &start, start + bytes, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return (global char *)(buffer + data) + start;
}
