/* The hosts' only test macro. It prints a check that fails, and counts it for the exit status. */
#pragma once

#include <stdio.h>

static int failures = 0;

#define CHECK(...) \
  ((__VA_ARGS__) ? 0 : (++failures, printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))
