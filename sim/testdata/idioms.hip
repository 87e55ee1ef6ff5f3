// Expressions for which the compiler reaches for packed math, modifiers, SDWA,
// saturation and 16-bit registers. Built for the host, it prints what the kernel must compute.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef _Float16 f16;
typedef __bf16 bf16;
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));
using f16x2 = vec<f16, 2>;
using f32x2 = vec<float, 2>;
using u16x2 = vec<u16, 2>;
using i16x2 = vec<short, 2>;
using u8x4 = vec<u8, 4>;
using i8x4 = vec<signed char, 4>;

#ifdef __HIP__
#define DEVICE static __attribute__((device, always_inline)) inline
#else
#define DEVICE static inline
#endif
#define as __builtin_bit_cast
#define to __builtin_convertvector
#define abs __builtin_elementwise_abs
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define fma __builtin_elementwise_fma
#define add_sat __builtin_elementwise_add_sat
#define sub_sat __builtin_elementwise_sub_sat

template <class T> DEVICE u64 bits(T x) {
  u64 word = 0;
  __builtin_memcpy(&word, &x, sizeof x);
  return word;
}
// Adding zero settles the sign of a zero that min or max may choose.
template <class T> DEVICE T unit(T x) { return min(max(x, (T)0), (T)1) + (T)0; }
template <class T> DEVICE T within(T x, T low, T high) { return min(max(x, low), high); }
DEVICE u16 rounded(float x) {
#ifdef __HIP__
  return as(u16, (bf16)x);
#else
  return (as(u32, x) + 0x7fff + (as(u32, x) >> 16 & 1)) >> 16;
#endif
}
DEVICE float widened(u32 x) { return as(float, x & 0xffff0000); }

#define IDIOMS(X) \
  X(h + g * k) X(h * (f16)2) X(h + (f16x2{1, 0})) X(h + (f16x2{0, 1})) X(h * (f16x2{3, -4})) X(h.yx - g.xx) X(-h * abs(g)) \
  X(h * (f16x2{0.5, 0.5}) - (f16)4) X(min(h, g.yy) + (f16)0) X(max(max(h, g), k) + (f16)0) X(unit(h * g)) X(unit(h.x + g.y)) \
  X((f16x2{h.y + g.x, h.x * g.y})) X((f16x2{h.y, (f16)(k.y - 1)})) X((f16x2{-h.x, abs(g.y)})) X(h < g ? h : k) X(h.y < g.x) \
  X(h / g) X(__builtin_elementwise_floor(h)) X(__builtin_elementwise_roundeven(h.y)) X(__builtin_elementwise_copysign(h, g)) \
  X(within(h.y, (f16)-2, (f16)3) + (f16)0) X(min(min(h.x, h.y), g.y) + (f16)0) X(__builtin_elementwise_maximum(h, g)) \
  X(fma((float)h.y, (float)g.x, x)) X(fma(-(float)h.x, y, abs((float)k.y))) X(fma((float)h.y, 2.0f, (float)g.y)) \
  X(unit(fma((float)h.y, y, 0.5f))) X((float)h.y * y) X(to(h, f32x2)) X(to(p, f16x2)) X((f16)(x * y)) X((f16)d) X((double)h.y) \
  X(to(s, f16x2)) X(to(within(h, (f16x2)-99, (f16x2)99), i16x2)) X((f16)(u8)(a >> 8)) X(__builtin_isnormal(h.y)) \
  X(p * q + p.yx) X(p + 1.0f) X(p * (f32x2{2, 0})) X(p + (f32x2{0, 4})) X(p * 3.5f) X(fma(p, q.xx, -q)) X(p - q.yy) X(fma(p, (f32x2)0.5f, q)) \
  X((f32x2{p.y, q.x})) X(p * as(float, uniform)) X(p + (f32x2{as(float, uniform), 7})) X(unit(x + y)) X(unit(d * 0.25)) X(-abs(x) * y) \
  X(within(x, -1.0f, 2.0f) + 0.0f) X(max(min(x, y), z) + 0.0f) X(__builtin_elementwise_minimum(x, y)) X(a & 1 ? -x : abs(y)) X(a & 1 ? -d : 2.0) \
  X(x / y) X(1 / x) X(__builtin_sqrtf(abs(x))) X(__builtin_sqrt(abs(d))) X(d / y) X(d + 1e10) X(fma(d, 0.1, -d)) X(x * 0.15915494f) \
  X((int)__builtin_floorf(within(x, -1e9f, 1e9f))) X((long long)within(x, -1e18f, 1e18f)) X((u64)abs(within(d, -1e18, 1e18))) \
  X((float)wide) X((float)(long long)wide) X((double)wide) X(to(e, vec<float, 4>).zy) X(to(o, vec<float, 4>).wx) \
  X(rounded(x)) X(rounded(x) | (u32)rounded(y) << 16) X(rounded(fma(widened(a), widened(b << 16), 0.f))) \
  X(u + v * w) X(u + (u16)1) X(u - (u16x2{3, 0})) X(u * (u16x2{0, 5})) X(u + (u16)0xfff0) X(u + (u16x2{0x3c00, 0x3c00})) X(u + (u16x2{0, 0x3f80})) \
  X(u << (v & 15)) X(s >> 3) X(u >> (u16x2{1, 9})) X(min(u, v.yx)) X(max(s, t)) X(abs(s | (short)1)) X(-s) X(s < t ? s : t.yx) X(u / (v | (u16)1)) \
  X(add_sat(u, v)) X(sub_sat(u, v)) X(add_sat(s, t)) X(sub_sat(s, t)) X(add_sat(a, b)) X(sub_sat(a, b)) X(add_sat((int)a, (int)b)) \
  X(sub_sat((int)a, (int)c)) X(add_sat(e, f)) X(sub_sat(o, r)) X(add_sat(u.y, v.x)) X(sub_sat(s.x, t.y)) X(add_sat(wide, (u64)c << 32)) \
  X(e + f) X(e * f.wzyx) X(o >> 2) X(min(e, f)) X(max(o, r)) X(e.zxwy) X((u8x4{e.x, f.w, 0, 255})) X(e < f ? e : f.xxyy) X(to(o, vec<short, 4>)) \
  X(e.x * f.x + e.y * f.y + e.z * f.z + e.w * f.w + c) X(o.x * r.x + o.y * r.y + o.z * r.z + o.w * r.w + c) \
  X((u32)u.x * v.x + (u32)u.y * v.y + c) X((u32)(s.x * t.y) + c) X((u16)((u32)u.y * v.x + w.y)) X(u.y > v.x ? w.y : u.x) X(u.y ^ ~v.x) \
  X(within(s.y, (short)-5, (short)900)) X(within((int)a, -128, 127)) X(within(a, 7u, 70000u)) X(min(max(a, b), c)) X(max(max(u.x, u.y), v.y)) \
  X(to(within(s, (i16x2)0, (i16x2)255), vec<u8, 2>)) \
  X((i16x2{(short)within((int)a, -32768, 32767), (short)within((int)b, -32768, 32767)})) \
  X((a & b) | (~a & c)) X((a ^ b) & ~c) X(~(a | b) ^ c) X((u16)((u.y & v.x) ^ w.y)) X(__builtin_bswap32(a)) X(__builtin_bswap64(wide)) \
  X(__builtin_bitreverse64(wide)) X(__builtin_popcountll(wide)) X(__builtin_clrsb(a)) X(__builtin_ffsll(wide)) X((a > b ? a - b : b - a) + c) \
  X((u64)(a & 0xffffff) * (b >> 8)) X((long long)((int)a >> 8) * ((int)b >> 8)) X((long long)(int)a * (int)b + wide) X(wide * c) X(wide / (c | 1)) \
  X(wide + 0x80000000u) X(wide - 0x7000) X(wide & 0xffffffff80000000) X((long long)wide < -70000) X(wide > 0xfffffff0u) X((wide << 3) + c) \
  X((u64)uniform * 0x90000000u + -70000ll) X(uniform / (uniform >> 20 | 1)) X((int)uniform >> 7 & 0x3f) X(((u64)uniform << 9) ^ 0xffffffff80000001)

// evaluate keeps the idioms apart, so that each is compiled as it would be alone.
template <int N> DEVICE u64 evaluate(u32 a, u32 b, u32 c, u32 uniform) {
  // Clearing a bit of each exponent leaves no NaN among the inputs.
  f16x2 h = as(f16x2, a & 0xefffefff), g = as(f16x2, b & 0xdfffdfff | 0x04000400), k = as(f16x2, c & 0xefffefff);
  float x = as(float, a & 0xdfffffff), y = as(float, b & 0xdfffffff | 1 << 23), z = as(float, c & 0xdfffffff);
  f32x2 p{x, y}, q{z, x};
  u64 wide = (u64)a << 32 | b;
  double d = as(double, wide & 0xc7ffffffffffffff);
  u16x2 u = as(u16x2, a), v = as(u16x2, b), w = as(u16x2, c);
  i16x2 s = as(i16x2, a), t = as(i16x2, b);
  u8x4 e = as(u8x4, a), f = as(u8x4, b);
  i8x4 o = as(i8x4, a), r = as(i8x4, b);
  constexpr int first = __COUNTER__ + 1;
#define CASE(...) if constexpr (N == __COUNTER__ - first) return bits(__VA_ARGS__);
  IDIOMS(CASE)
}
#define ONE(...) +1
enum { idiom_count = 0 IDIOMS(ONE), work_items = 256 };

#ifdef __HIP__
template <int N> DEVICE void run_from(const volatile u32 *in, u64 *out, u32 uniform) {
  if constexpr (N < idiom_count) {
    out[N * work_items] = evaluate<N>(in[0], in[1], in[2], uniform);
    run_from<N + 1>(in, out, uniform);
  }
}
extern "C" __attribute__((global)) void idioms(const u32 *in, u64 *out, u32 uniform) {
  u32 i = __builtin_amdgcn_workitem_id_x();
  run_from<0>(in + 3 * i, out + i, uniform);
}
#else
extern "C" int printf(const char *, ...), scanf(const char *, ...);
#define TEXT(...) #__VA_ARGS__,
static const char *texts[] = {IDIOMS(TEXT)};
static u32 in[3 * work_items], uniform;

template <int N> static void print_from() {
  if constexpr (N < idiom_count) {
    for (int i = 0; i < work_items; i++)
      printf("%llx %s\n", evaluate<N>(in[3 * i], in[3 * i + 1], in[3 * i + 2], uniform), texts[N]);
    print_from<N + 1>();
  }
}
int main() {
  scanf("%u", &uniform);
  for (u32 &word : in)
    scanf("%u", &word);
  print_from<0>();
}
#endif
