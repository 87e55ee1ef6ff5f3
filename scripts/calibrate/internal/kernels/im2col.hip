#include "hip.h"

INLINE int positions(int size, int window, int stride, int padding, int dilation) {
  return (size - ((window - 1) * dilation + 1) + 2 * padding) / stride + 1;
}

KERNEL void im2col(float *in, float *out, uint2 size, uint2 window, uint2 stride, uint2 padding,
                   uint2 dilation, unsigned channels, unsigned batch) {
  int g = global_x();
  int width = size.x, height = size.y, window_width = window.x, window_height = window.y;
  int across = positions(width, window_width, stride.x, padding.x, dilation.x);
  int down = positions(height, window_height, stride.y, padding.y, dilation.y);

  int image = g / (across * down), position = g % (across * down);
  int px = position % across, py = position / across;
  if (image >= (int)batch)
    return;

  int area = window_width * window_height, out_pitch = across * down * batch;
  for (int i = 0; i < area * (int)channels; i++) {
    int channel = i / area;
    int y = py * stride.y - padding.y + dilation.y * (i % area / window_width);
    int x = px * stride.x - padding.x + dilation.x * (i % window_width);
    float pixel = 0;
    if (x >= 0 && y >= 0 && x < width && y < height)
      pixel = in[((image * (int)channels + channel) * height + y) * width + x];
    out[i * out_pitch + g] = pixel;
  }
}
