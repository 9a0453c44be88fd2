/* Medians and other quantiles. There is always at least one value, and none is NAN. */
#pragma once

#include <stddef.h>

/* For qsort() and bsearch(). */
int compare_doubles(const void *left, const void *right);

/* The value that this share of the sorted values lies below, interpolated between its two neighbours. */
double quantile_of_sorted(const double *values, size_t count, double share);

/* Sorts the values in place. */
double median_of(double *values, size_t count);
