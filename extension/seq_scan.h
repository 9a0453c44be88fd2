/* Stands in for a SeqScan node on a heap table, going forward. */
#pragma once

#include <postgres.h>

#include <nodes/execnodes.h>

#include "judge.h"

/*
 * counted_by is NIL, unless the rows are only counted. Then it has the AggState that counts them, followed by
 * the nodes that pass them up to it. Call this in the query's memory context.
 */
void seq_scan_take_over(SeqScanState *node, struct judge *judge, List *counted_by);
