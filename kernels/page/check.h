/* page_check() at a page kernel's speed. */
#pragma once

#include "mvcc/page.h"

/* Gives the same result and message. Vectors pass the sound pages, and the plain check sees only the others.
 */
bool page_check_quickly(const uint8_t *page, struct error *err);

/* For a page with a sound header: true only if page_check() would pass it. */
typedef bool lines_check_fn(const uint8_t *page);
