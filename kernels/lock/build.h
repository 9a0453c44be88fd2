/* Code that is built once for each kind of atomics gives each build's symbols a suffix. */
#pragma once

#ifdef BUILD_SUFFIX
#define JOIN_SUFFIX(symbol, suffix) symbol##_##suffix
#define EXPAND_SUFFIX(symbol, suffix) JOIN_SUFFIX(symbol, suffix)
#define THIS_BUILD(symbol) EXPAND_SUFFIX(symbol, BUILD_SUFFIX)
#else
#define THIS_BUILD(symbol) symbol
#endif
