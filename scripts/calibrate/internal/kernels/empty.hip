#include "hip.h"

KERNEL void empty(int n, double *buffer) {}
