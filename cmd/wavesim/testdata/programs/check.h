#pragma once
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: not so: %s\n", __LINE__, #condition), exit(9)))
#define OK(call) EXPECT((call) == hipSuccess)
