/* Maps a capture's pg_xact, pg_subtrans and pg_multixact. A missing segment is an error only if a tuple needs
 * it. */
#pragma once

#include "workloads/capture/reader.h"

/* A segment's file, relative to a capture or a data directory: "pg_xact/0189". */
struct segment_path {
    char text[40];
};

struct segment_path segment_path(enum log_kind log, uint32_t number);

bool capture_map_logs(struct capture *capture, struct error *err);
