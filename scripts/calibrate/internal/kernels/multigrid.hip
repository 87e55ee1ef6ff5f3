// The steps of a V-cycle on cubes of n³. The launch is flat, so each work-item divides to find its point.
#include "hip.h"

struct Point {
  int i, n, x, y, z;
  __attribute__((device)) explicit Point(int n) : i(global_x()), n(n) {}
  __attribute__((device)) bool locate() {
    if (i >= n * n * n)
      return false;
    x = i % n, y = i / n % n, z = i / (n * n);
    return true;
  }
  __attribute__((device)) bool on_face() { return x == 0 || x == n - 1 || y == 0 || y == n - 1 || z == 0 || z == n - 1; }
};

INLINE float at(In cube, int n, int x, int y, int z) { return cube[x + y * n + z * n * n]; }

INLINE float add_neighbours(float sum, In u, Point p) {
  auto near = [&](int dx, int dy, int dz) { return at(u, p.n, p.x + dx, p.y + dy, p.z + dz); };
  return sum + near(-1, 0, 0) + near(1, 0, 0) + near(0, -1, 0) + near(0, 1, 0) + near(0, 0, -1) + near(0, 0, 1);
}

KERNEL void relax(In u, In rhs, Out next, int n, float weight) {
  if (Point p(n); p.locate())
    next[p.i] = p.on_face() ? u[p.i] : (add_neighbours(-0.f, u, p) + weight * rhs[p.i]) / 6;
}

KERNEL void residual(In u, In rhs, Out rest, int n) {
  if (Point p(n); p.locate())
    rest[p.i] = p.on_face() ? 0 : rhs[p.i] - add_neighbours(-6 * u[p.i], u, p);
}

KERNEL void coarsen(In fine, Out coarse, int fine_n, int coarse_n) {
  Point p(coarse_n);
  if (!p.locate())
    return;
  float sum = 0;
  for (int corner = 0; corner < 8; corner++)
    sum += at(fine, fine_n, 2 * p.x + corner % 2, 2 * p.y + corner / 2 % 2, 2 * p.z + corner / 4);
  coarse[p.i] = sum / 8;
}

KERNEL void refine(In coarse, Out fine, int fine_n, int coarse_n) {
  auto parent = [=](int coordinate) { return smaller(coordinate / 2, coarse_n - 1); };
  if (Point p(fine_n); p.locate())
    fine[p.i] += at(coarse, coarse_n, parent(p.x), parent(p.y), parent(p.z));
}
