#include "report/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/contest.h"
#include "report/file.h"
#include "report/summary.h"

#define ROW_STYLE (JSON_COMPACT | JSON_REAL_PRECISION(5))
#define CONTEXT_STYLE (JSON_ENCODE_ANY | JSON_REAL_PRECISION(12))

struct result {
    json_t *context;
    json_t *benchmarks;
    json_t *cases;
    json_t *skipped;
    json_t *skipped_names;
};

struct result *result_create(json_t *context)
{
    if (context == NULL)
        return NULL;
    struct result *result = allocated(malloc(sizeof *result));

    *result = (struct result){.context = context,
                              .benchmarks = allocated(json_array()),
                              .cases = allocated(json_object()),
                              .skipped = allocated(json_array()),
                              .skipped_names = allocated(json_object())};
    json_object_set_new(context, "format_version", json_integer(RESULT_FORMAT_VERSION));
    json_object_set(context, "cases", result->cases);
    json_object_set(context, "skipped", result->skipped);
    return result;
}

void result_free(struct result *result)
{
    if (result == NULL)
        return;
    json_decref(result->context);
    json_decref(result->benchmarks);
    json_decref(result->cases);
    json_decref(result->skipped);
    json_decref(result->skipped_names);
    free(result);
}

json_t *result_context(struct result *result)
{
    return result->context;
}

/* Counts are kept whole; anything else is rounded when it is saved. */
static json_t *exact_if_whole(double value)
{
    return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *describe_case(const struct measurement *measurement)
{
    const struct sweep_point *point = &measurement->info.sweep;
    json_t *info = allocated(json_pack("{s:o, s:o, s:b}", "input", text_to_json(measurement->info.input),
                                       "input_hash", json_sprintf("%016" PRIx64, measurement->input_hash),
                                       "headline", measurement->info.headline));

    if (point->name[0] != '\0') {
        json_t *sweep = allocated(json_pack("{s:s, s:s, s:o}", "name", point->name, "x_name", point->x_name,
                                            "x", exact_if_whole(point->x)));

        if (point->y_name[0] != '\0') {
            json_object_set_new(sweep, "y_name", json_string(point->y_name));
            json_object_set_new(sweep, "y", exact_if_whole(point->y));
        }
        json_object_set_new(info, "sweep", sweep);
    }
    return info;
}

static void add_sample(json_t *row, const struct measurement *measurement)
{
    const struct sample *sample = &measurement->sample;

    json_object_update_new(row,
                           allocated(json_pack("{s:s, s:I, s:I, s:f, s:f, s:s, s:f}", "run_type", "iteration",
                                               "repetition_index", (json_int_t)measurement->repetition,
                                               "iterations", (json_int_t)sample->iterations, "real_time",
                                               sample->real_ns, "cpu_time", sample->cpu_ns, "time_unit", "ns",
                                               "items_per_second", sample->items_per_second)));
    for (const struct metric *metric = sample->metrics; metric < sample->metrics + sample->metric_count;
         metric++)
        if (isfinite(metric->value))
            json_object_set_new(row, metric->name, exact_if_whole(metric->value));
}

static bool is_time(const struct sample *sample)
{
    return sample->real_ns > 0 && isfinite(sample->real_ns + sample->cpu_ns + sample->items_per_second);
}

bool result_add(struct result *result, const struct measurement *measurement, struct error *err)
{
    const struct case_info *info = &measurement->info;
    struct pool pool = {0};
    const char *title = text_clean(&pool, pool_printf(&pool, "%s/%s", info->suite, info->name));
    const char *name =
        pool_printf(&pool, "%s/%s/threads:%u", title, measurement->kernel, measurement->threads);
    json_t *row = allocated(json_pack("{s:s, s:s, s:s, s:s, s:I}", "name", name, "suite", info->suite, "case",
                                      text_clean(&pool, info->name), "kernel", measurement->kernel, "threads",
                                      (json_int_t)measurement->threads));
    bool done = true;

    if (measurement->skipped[0] != '\0') {
        json_object_set_new(row, "reason", text_to_json(measurement->skipped));
        if (json_object_get(result->skipped_names, name) == NULL)
            json_array_append(result->skipped, row);
        json_object_set_new(result->skipped_names, name, json_true());
    } else if (is_time(&measurement->sample)) {
        if (json_object_get(result->cases, title) == NULL)
            json_object_set_new(result->cases, title, describe_case(measurement));
        add_sample(row, measurement);
        allocated(json_array_append(result->benchmarks, row) == 0 ? row : NULL);
    } else {
        done = error_set(err, ERROR_FAILED, "%s: the clock gave no usable time; please report this", name);
    }
    json_decref(row);
    pool_free(&pool);
    return done;
}

bool result_check_path(const char *path, struct error *err)
{
    return file_check_replace(path, err);
}

static bool add_break_even(struct result *result, struct error *err)
{
    struct run run;
    const bool done = run_from_json(&run, result->context, result->benchmarks, err);

    for (size_t i = 0; done && i < json_array_size(result->benchmarks); i++) {
        json_t *entry = json_array_get(result->benchmarks, i);
        const struct row *row = run_row(&run, json_string_value(json_object_get(entry, "name")));
        const double lookups = break_even(case_contest(row->of, row->threads)->baseline, row);

        if (isfinite(lookups))
            json_object_set_new(entry, "break_even_lookups", exact_if_whole(lookups));
    }
    run_free(&run);
    return done;
}

static void write_lines(FILE *out, const json_t *array, size_t style)
{
    fputc('[', out);
    for (size_t i = 0; i < json_array_size(array); i++) {
        fputs(i == 0 ? "\n" : ",\n", out);
        json_dumpf(json_array_get(array, i), out, style);
    }
    fputs("\n]", out);
}

/* A member a line, and the long lists an item a line, so that a committed file reads and diffs well. */
static void write_members(FILE *out, const struct result *result, json_t *object)
{
    const char *key, *separator = "\n";
    json_t *value;

    fputc('{', out);
    json_object_foreach(object, key, value)
    {
        json_t *name = allocated(json_string(key));

        fputs(separator, out);
        json_dumpf(name, out, JSON_ENCODE_ANY);
        fputs(": ", out);
        if (value == result->cases)
            write_members(out, result, value);
        else if (value == result->skipped)
            write_lines(out, value, ROW_STYLE);
        else
            json_dumpf(value, out, CONTEXT_STYLE);
        json_decref(name);
        separator = ",\n";
    }
    fputs("\n}", out);
}

static void write_result(FILE *out, const void *subject)
{
    const struct result *result = subject;

    fputs("{\"context\": ", out);
    write_members(out, result, result->context);
    fputs(",\n\"benchmarks\": ", out);
    write_lines(out, result->benchmarks, ROW_STYLE);
    fputs("}\n", out);
}

bool result_save(struct result *result, const char *path, struct error *err)
{
    return add_break_even(result, err) && file_replace(path, write_result, result, err);
}

void result_print(struct result *result, FILE *out)
{
    struct document doc = {.out = out, .format = FORMAT_TEXT};
    struct error err;
    struct run run;

    if (run_from_json(&run, result->context, result->benchmarks, &err))
        summary_write(&doc, &run);
    else
        document_paragraph(&doc, "No table can be made: %s", err.message);
    run_free(&run);
    document_finish(&doc);
}
