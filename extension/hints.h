/* Stores the kernel's hints: the only thing that visscan itself writes to a page. */
#pragma once

#include "statuses.h"

#include "page/kernel.h"

/* The buffer is share-locked, and has been since statuses_begin_page() and the kernel's answer. */
void hints_store(Buffer buffer, const struct page_answer *answer, struct statuses *statuses);
