/* conda-forge's server headers were configured against a glibc that still had this file. */
#include <locale.h>
