// What the generated programs are made of. Every function has one defined
// result for all inputs, but for the sign and payload of a NaN.
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
enum { work_items = 96, input_words = 256, output_words = 32 };

#ifdef __HIP__
#define DEVICE static __attribute__((device))
#else
#define DEVICE static
#endif
#define GENERIC template <class T> DEVICE

GENERIC constexpr bool is_float() { return (T)0.5 != 0; }
GENERIC constexpr int width() { return 8 * sizeof(T); }
GENERIC T if_nan(T x, f32 replacement) {
  if constexpr (is_float<T>())
    return x != x ? (T)replacement : x;
  return x;
}
// A compiler may take any NaN for any other, so one whose bits would show becomes a number.
GENERIC T canonical(T x) { return if_nan(x, 1234.0f); }
GENERIC T get(const void *base, u32 offset) {
  T x;
  __builtin_memcpy(&x, (const char *)base + offset, sizeof x);
  return if_nan(x, __builtin_nanf("")); // never a signalling one
}
GENERIC void put(void *base, u32 offset, T x) {
  x = canonical(x);
  __builtin_memcpy((char *)base + offset, &x, sizeof x);
}
GENERIC u64 bits(T x) {
  u64 word = 0;
  put(&word, 0, x);
  return word;
}
template <class T, class From> DEVICE T convert(From x) {
  if constexpr (is_float<From>() && !is_float<T>()) {
    constexpr f64 limit = 1ull << (width<T>() - 1);
    if (!((f64)x < limit && (f64)x > ((T)-1 < 0 ? -limit : -1)))
      return 7;
  }
  return (T)x;
}

// mix keeps an assignment from hiding the old value, or a NaN all later ones.
GENERIC T mix(T old, T x) {
  if constexpr (is_float<T>())
    return x != x ? -old : x;
  return old * 3 + x;
}
GENERIC T choose(bool which, T x, T y) { return which ? x : y; }
GENERIC __attribute__((noinline)) T called(T x, T y) { return x < y ? (T)(y - x) : x; }

GENERIC T quotient(T x, T y) { return y == 0 || y == (T)-1 ? x : x / y; }
GENERIC T modulo(T x, T y) { return y == 0 || y == (T)-1 ? x : x % y; }
GENERIC T shift_left(T x, u32 by) { return (u64)x << by % width<T>(); }
GENERIC T shift_right(T x, u32 by) { return x >> by % width<T>(); }
GENERIC T rotate(T x, u32 by) { return __builtin_elementwise_fshl(x, x, (T)by); }
GENERIC T high_product(T x, T y) { return (unsigned __int128)x * y >> width<T>(); }
GENERIC T difference(T x, T y) { return x > y ? x - y : y - x; }
GENERIC T leading_zeros(T x) { return x == 0 ? -1 : sizeof x == 8 ? __builtin_clzll(x) : __builtin_clz(x); }
GENERIC T trailing_zeros(T x) { return x == 0 ? -1 : __builtin_ctzll(x); }
GENERIC T median(T x, T y, T z) {
  return __builtin_elementwise_max(__builtin_elementwise_min(x, y),
                                   __builtin_elementwise_min(__builtin_elementwise_max(x, y), z));
}
GENERIC T overflows(T x, T y) {
  T sum, gap, product;
  return __builtin_add_overflow(x, y, &sum) + 2 * __builtin_sub_overflow(x, y, &gap) +
         4 * __builtin_mul_overflow(x, y, &product);
}
GENERIC u32 paired(u32 a, u32 b, u32 c) {
  typedef T pair __attribute__((ext_vector_type(2)));
  pair x = __builtin_bit_cast(pair, a) * __builtin_bit_cast(pair, b).yx;
  x -= __builtin_bit_cast(pair, c);
  return bits<T>(x.x) | bits<T>(x.y) << 16;
}

// Which of two zeros is the lesser is open, so these give +0 for both.
GENERIC T least(T x, T y) { return __builtin_elementwise_min(x, y) + (T)0; }
GENERIC T greatest(T x, T y) { return __builtin_elementwise_max(x, y) + (T)0; }
GENERIC T fused(T x, T y, T z) {
  if constexpr (sizeof x == 2) // which a host would round twice
    return x * y;
  else
    return __builtin_elementwise_fma(x, y, z);
}
GENERIC T scaled(T x, u32 by) {
  if constexpr (sizeof x == 8)
    return __builtin_ldexp(x, (i32)by >> 20);
  else
    return __builtin_ldexpf(x, (i32)by >> (sizeof x == 4 ? 23 : 27));
}
GENERIC T fraction(T x) {
  int exponent;
  if constexpr (sizeof x == 8)
    return __builtin_frexp(x, &exponent);
  else
    return __builtin_frexpf(x, &exponent);
}
GENERIC T paired_floats(T a, T b, T c) {
  typedef T pair __attribute__((ext_vector_type(2)));
  pair x = pair{a, b} * pair{c, a};
  x += pair{b, c};
  return x.x - x.y;
}

struct State {
  u64 u64_[2]; i64 i64_[2]; f64 f64_[2];
  u32 u32_[2]; i32 i32_[2]; f32 f32_[2];
  u16 u16_[2]; i16 i16_[2]; f16 f16_[2];
  u8 u8_[2]; i8 i8_[2];
};
typedef u32 Array[8];
struct Shared {
  u32 own[work_items][4];
  u64 sum;
  i64 least;
  u32 parity, greatest;
};

#define EACH_FIELD(F) F(u64) F(i64) F(f64) F(u32) F(i32) F(f32) F(u16) F(i16) F(f16) F(u8) F(i8)
#define INLINE DEVICE inline __attribute__((always_inline))

INLINE void start(State &s, Array &array, Shared &shared, const u32 *input, u32 id) {
  u32 at = id;
#define LOAD(T) s.T##_[0] = get<T>(input, 4 * at++); s.T##_[1] = get<T>(input, 4 * (100 + at++));
  EACH_FIELD(LOAD)
  __builtin_memcpy(array, input + id + 50, sizeof array);
  __builtin_memcpy(shared.own[id], input + id + 7, sizeof shared.own[id]);
  if (id == 0)
    shared.sum = shared.least = shared.parity = shared.greatest = 0;
}

INLINE void finish(State &s, Array &array, Shared &shared, u32 *output) {
  u32 at = 0;
#define STORE(T) put(output, at, s.T##_[0]); put(output, at + sizeof(T), s.T##_[1]); at += 2 * sizeof(T);
  EACH_FIELD(STORE)
  __builtin_memcpy(output + 22, array, sizeof array);
  put(output, 4 * 30, shared.sum + 3 * shared.least + shared.parity + ((u64)shared.greatest << 32));
}

#define PHASE(name) INLINE void name(State &s, Array &array, Shared &shared, const u32 *input, u32 id)
#define ATOMIC_ON(operation, counter, value) __atomic_fetch_##operation(&shared.counter, value, __ATOMIC_RELAXED)
#define ATOMIC(...) ATOMIC_ON(__VA_ARGS__)

#ifdef __HIP__
INLINE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#define PROGRAM(name, before, after)                                           \
  extern "C" __attribute__((global)) void name(const u32 *__restrict input, u32 *__restrict output) { \
    __attribute__((shared)) Shared shared;                                     \
    State s;                                                                   \
    Array array;                                                               \
    u32 id = __builtin_amdgcn_workitem_id_x();                                 \
    start(s, array, shared, input, id);                                        \
    barrier();                                                                 \
    before(s, array, shared, input, id);                                       \
    barrier();                                                                 \
    after(s, array, shared, input, id);                                        \
    finish(s, array, shared, output + id * output_words);                      \
  }
#define MAIN(calls)
#else
#include <stdio.h>
typedef void Phase(State &, Array &, Shared &, const u32 *, u32);
static u32 input[input_words];

static void run(Phase before, Phase after) {
  static State s[work_items];
  static Array array[work_items];
  static Shared shared;
  static u32 output[work_items][output_words];
  for (u32 id = 0; id < work_items; id++)
    start(s[id], array[id], shared, input, id);
  for (u32 id = 0; id < work_items; id++)
    before(s[id], array[id], shared, input, id);
  for (u32 id = 0; id < work_items; id++) {
    after(s[id], array[id], shared, input, id);
    finish(s[id], array[id], shared, output[id]);
  }
  fwrite(output, sizeof output, 1, stdout);
}
#define PROGRAM(name, before, after) static void name() { run(before, after); }
#define MAIN(calls)                                                            \
  int main() {                                                                 \
    if (fread(input, sizeof input, 1, stdin) != 1)                             \
      return 1;                                                                \
    calls                                                                      \
  }
#endif
