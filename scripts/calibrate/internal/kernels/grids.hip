// Stencils with one point to a work-item, and no LDS.
#include "hip.h"

KERNEL void nine_points(In from, Out to, int n) {
  int x = global_x() + 1, y = global_y() + 1;
  if (y >= n - 1 || x >= n - 1)
    return;
  auto at = [&](int dy, int dx) { return from[(y + dy) * n + (x + dx)]; };
  to[y * n + x] = 0.6f * at(0, 0) + 0.08f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) +
                  0.02f * (at(-1, -1) + at(-1, 1) + at(1, -1) + at(1, 1));
}

KERNEL void seven_points(In from, Out to, int width, int height, int depth, float own, float other) {
  int x = global_x(), y = global_y(), z = block_z(), plane = width * height, i = z * plane + y * width + x;
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1 && z > 0 && z < depth - 1)
    to[i] = own * from[i] + other * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width] + from[i - plane] + from[i + plane]);
}

// One row of the cheapest path down a grid.
KERNEL void descend(Indices tolls, Indices above, int *__restrict costs, int width, int row) {
  const int barred = 0x7fffffff;
  int x = global_x();
  if (x >= width)
    return;
  int west = x > 0 ? above[x - 1] : barred, north = above[x], east = x < width - 1 ? above[x + 1] : barred;
  costs[x] = tolls[(long)row * width + x] + smaller(smaller(west, north), east);
}
