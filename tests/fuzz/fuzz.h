/* What the fuzz targets share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

/* libFuzzer's entry points. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Unlike assert(), stays in optimised builds. */
#define require(condition, ...)                                                                              \
    ((condition) ? (void)0 : (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), abort()))

/* Bad input must be blamed on the input, in words. */
static inline void require_refusal(const struct error *err)
{
    require(err->kind == ERROR_INPUT && err->message[0] != '\0', "not an input error: %s", err->message);
}
