#include "simd/isa.h"
