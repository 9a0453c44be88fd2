/* Maps a capture's pg_xact, pg_subtrans and pg_multixact. What is absent is left for the rules to miss. */
#pragma once

#include "workloads/capture/reader.h"

bool capture_map_logs(struct capture *capture, struct error *err);
