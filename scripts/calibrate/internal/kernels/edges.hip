// Canny's edge detector in five launches, a pixel to a work-item.
#include "hip.h"

#define PIXEL                          \
  int x = global_x(), y = global_y();  \
  if (x >= w || y >= h)                \
    return;                            \
  int i = y * w + x

INLINE float clamped(In image, int w, int h, int x, int y) {
  return image[smaller(larger(y, 0), h - 1) * w + smaller(larger(x, 0), w - 1)];
}

// The 25 weights are in memory, as a table of constants would be.
KERNEL void blur(In image, Out soft, int w, int h, In weights) {
  PIXEL;
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap < 25; tap++)
    sum += clamped(image, w, h, x + tap % 5 - 2, y + tap / 5 - 2) * weights[tap];
  soft[i] = sum;
}

KERNEL void gradient(In soft, Out across, Out down, int w, int h) {
  PIXEL;
  float along_x = 0, along_y = 0;
#pragma unroll
  for (int tap = 0; tap < 9; tap++) {
    int dx = tap % 3 - 1, dy = tap / 3 - 1;
    float value = clamped(soft, w, h, x + dx, y + dy);
    along_x += value * (dy ? dx : 2 * dx);
    along_y += value * (dx ? dy : 2 * dy);
  }
  across[i] = along_x, down[i] = along_y;
}

// The heading is the nearest multiple of 45 degrees.
KERNEL void polar(In across, In down, Out strength, int *__restrict heading, int w, int h) {
  PIXEL;
  float u = across[i], v = down[i], degrees = __ocml_atan2_f32(v, u) * 57.29578f;
  strength[i] = __builtin_sqrtf(u * u + v * v);
  degrees += degrees < 0 ? 180 : -0.f;
  auto within = [=](float low, float high) { return degrees >= low && degrees < high; };
  heading[i] = within(0, 22.5f) || within(157.5f, 181) ? 0 : within(22.5f, 67.5f) ? 45 : within(67.5f, 112.5f) ? 90 : 135;
}

// Keeps the pixels that are no weaker than both neighbours along their heading.
KERNEL void thin(In strength, Indices heading, Out ridge, int w, int h) {
  PIXEL;
  float own = strength[i], behind = 0, ahead = 0;
  auto look = [&](float &into, int dx, int dy) {
    if ((dx >= 0 || x > 0) && (dx <= 0 || x < w - 1) && (dy >= 0 || y > 0) && (dy <= 0 || y < h - 1))
      into = strength[(y + dy) * w + (x + dx)];
  };
  switch (heading[i]) {
  case 0: look(behind, -1, 0), look(ahead, 1, 0); break;
  case 90: look(behind, 0, -1), look(ahead, 0, 1); break;
  case 45: look(behind, 1, -1), look(ahead, -1, 1); break;
  default: look(behind, -1, -1), look(ahead, 1, 1);
  }
  ridge[i] = own >= behind && own >= ahead ? own : 0;
}

// A weak pixel is an edge if it touches a strong one.
KERNEL void connect(In ridge, unsigned char *__restrict edge, int w, int h, float weak, float strong) {
  PIXEL;
  bool found = ridge[i] >= strong;
  if (!found && ridge[i] >= weak) {
#pragma unroll
    for (int tap = 0; tap < 9; tap++) {
      int near_x = x + tap % 3 - 1, near_y = y + tap / 3 - 1;
      if (!found && tap != 4 && near_x >= 0 && near_x < w && near_y >= 0 && near_y < h)
        found = ridge[near_y * w + near_x] >= strong;
    }
  }
  edge[i] = found ? 255 : 0;
}
