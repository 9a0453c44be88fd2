/* Every suite of the program. */
#pragma once

#include "suites/suite.h"

/* In the order that they run, ended by NULL. */
extern const struct suite *const all_suites[];
