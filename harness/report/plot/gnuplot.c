/* Writes each figure as a data file and a script that stands on its own, and runs gnuplot on the scripts. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/plot/figure.h"

#define PROCESSES_MAX 4
#define TITLE_COLUMNS 76
#define SUBTITLE_COLUMNS 108
#define LABEL_COLUMNS 56

static const struct {
    const char *name;
    const char *columns;
} kinds[] = {
    [FIGURE_LINES] = {"lines", "x, median, low, high, label"},
    [FIGURE_BARS] = {"bars", "row, median, low, high, label"},
    [FIGURE_WINNERS] = {"winners", "column, row, 1 if clear, unused, label"},
    [FIGURE_HEAT] = {"heat", "column, row, ns, ns, label"},
};

/* Between single quotes gnuplot runs no backquoted command and expands nothing; only the quote is special. */
static void write_string(FILE *out, struct pool *pool, const char *text, size_t columns)
{
    fputc('\'', out);
    for (const char *c = text_clip(pool, text, columns); *c != '\0'; c++) {
        fputc(*c, out);
        if (*c == '\'')
            fputc('\'', out);
        /* The SVG terminal passes this on as a character reference, unless a zero-width space splits it. */
        if (starts_with(c, "&#x"))
            fputs("\u200b", out);
    }
    fputc('\'', out);
}

static void write_setting(FILE *out, struct pool *pool, const char *name, const char *text, size_t columns)
{
    fprintf(out, "%s = ", name);
    write_string(out, pool, text, columns);
    fputc('\n', out);
}

/* Arrays have a spare place, since gnuplot has no empty ones. */
static void write_ticks(FILE *out, struct pool *pool, const char *name, struct ticks ticks)
{
    fprintf(out, "%s_count = %zu; array %s_at[%zu]; array %s_label[%zu]\n", name, ticks.count, name,
            ticks.count + 1, name, ticks.count + 1);
    for (size_t i = 0; i < ticks.count; i++) {
        fprintf(out, "%s_at[%zu] = %#.10g; ", name, i + 1, ticks.items[i].at);
        write_setting(out, pool, pool_printf(pool, "%s_label[%zu]", name, i + 1), ticks.items[i].label,
                      LABEL_COLUMNS);
    }
}

static void write_axis(FILE *out, struct pool *pool, const char *name, const struct axis *axis)
{
    write_setting(out, pool, pool_printf(pool, "%s_name", name), axis->name, TITLE_COLUMNS);
    fprintf(out, "%s_log = %d; %s_least = %#.10g; %s_most = %#.10g\n", name, axis->logarithmic, name,
            axis->least, name, axis->most);
    write_ticks(out, pool, pool_printf(pool, "%s_tick", name), axis->ticks);
}

static const char *footer(struct pool *pool, const struct run *run)
{
    if (run == NULL)
        return "visbench";
    return pool_printf(pool, "%s%s%svisbench on %s",
                       run_flag(run, "emulated") ? "EMULATED, not hardware. " : "",
                       run_flag(run, "partial") ? "Partial run. " : "",
                       run_flag(run, "pinned") ? "" : "Not pinned. ", run->title);
}

static void write_script(FILE *out, struct pool *pool, const struct figure *figure, const char *format)
{
    const size_t count = figure->series_count;

    fprintf(out, "# To restyle this figure, edit this file and run gnuplot on it in its directory.\n");
    fprintf(out, "if (!exists('format')) { format = '%s' }\nname = '%s'\nkind = '%s'\n", format, figure->name,
            kinds[figure->kind].name);
    write_setting(out, pool, "heading", figure->title, TITLE_COLUMNS);
    write_setting(out, pool, "subheading", figure->subtitle, SUBTITLE_COLUMNS);
    write_setting(out, pool, "footer", footer(pool, figure->run), SUBTITLE_COLUMNS);
    write_axis(out, pool, "x", &figure->x);
    write_axis(out, pool, "y", &figure->y);
    fprintf(out, "zero_at = %#.10g\n", figure->x.zero_at);
    write_ticks(out, pool, "mark", figure->marks);
    fprintf(out,
            "series = %zu; array legend[series]; array colour[series]; array marker[series]; "
            "array dashed[series]; array wide[series]\n",
            count);
    for (size_t i = 1; i <= count; i++) {
        const struct series *series = &figure->series[i - 1];

        fprintf(out, "colour[%zu] = '%s'; marker[%zu] = %d; dashed[%zu] = %d; wide[%zu] = %d; ", i,
                series->colour, i, series->marker, i, series->dashed, i, series->wide && !series->dashed);
        write_setting(out, pool, pool_printf(pool, "legend[%zu]", i), series->name, LABEL_COLUMNS);
    }
    fprintf(out, "\n%s\n%sunset output\n", embedded_find(plot_assets, "layout")->text,
            embedded_find(plot_assets, kinds[figure->kind].name)->text);
}

static void write_data(FILE *out, const struct figure *figure)
{
    fprintf(out, "# Columns: %s\n", kinds[figure->kind].columns);
    for (const struct series *series = figure->series; series < figure->series + figure->series_count;
         series++) {
        fprintf(out, "%s# series: %s\n", series == figure->series ? "" : "\n\n", series->name);
        for (const struct figure_point *point = series->points; point < series->points + series->count;
             point++)
            fprintf(out, "%.12g\t%.5g\t%.5g\t%.5g\t\"%s\"\n", point->x, point->y, point->low, point->high,
                    point->label);
    }
}

static bool save(const struct figure *figure, const char *directory, const char *format, bool script,
                 struct error *err)
{
    struct pool pool = {0};
    const char *path = pool_printf(&pool, "%s/%s.%s", directory, figure->name, script ? "gp" : "dat");
    FILE *out = fopen(path, "we");
    bool done = out != NULL;

    if (done) {
        if (script)
            write_script(out, &pool, figure, format);
        else
            write_data(out, figure);
        done = !ferror(out);
        done = fclose(out) == 0 && done;
    }
    if (!done)
        error_format(err, ERROR_FAILED, "cannot write %s: %s", path, strerror(errno));
    pool_free(&pool);
    return done;
}

/* Starting gnuplot costs more than a figure does, so each process draws a share of the scripts. */
static int start_gnuplot(const struct figures *figures, size_t first, size_t step, const char *directory,
                         const char *format, pid_t *process)
{
    struct pool pool = {0};
    const char **argv = pool_array(&pool, figures->count + 5, sizeof *argv);
    posix_spawn_file_actions_t actions;
    size_t count = 0;

    argv[count++] = "gnuplot";
    argv[count++] = "--default-settings";
    argv[count++] = "-e";
    argv[count++] = pool_printf(&pool, "format = '%s'", format);
    for (size_t i = first; i < figures->count; i += step)
        argv[count++] = pool_printf(&pool, "%s.gp", figures->items[i].name);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, directory);

    const int failure = posix_spawnp(process, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    pool_free(&pool);
    return failure;
}

static bool draw(const struct figures *figures, const char *directory, const char *format, struct error *err)
{
    const size_t wanted = min_u64(figures->count, PROCESSES_MAX);
    pid_t processes[PROCESSES_MAX];
    size_t started = 0;
    int failure = 0, status;
    bool drawn = true;

    while (started < wanted &&
           (failure = start_gnuplot(figures, started, wanted, directory, format, &processes[started])) == 0)
        started++;
    while (started > 0)
        drawn &= waitpid(processes[--started], &status, 0) > 0 && status == 0;
    if (failure != 0)
        return error_set(
            err, ERROR_FAILED,
            "cannot run gnuplot: %s; install it ('apt install gnuplot-nox' or 'dnf install gnuplot') "
            "and plot again",
            strerror(failure));
    return drawn ||
           error_set(err, ERROR_FAILED,
                     "gnuplot could not draw the figures in %s as %s; it must be version 5.4 or later, "
                     "built with cairo for png and pdf",
                     directory, format);
}

bool figures_draw(const struct figures *figures, const char *directory, const char *format, struct error *err)
{
    for (size_t i = 0; i < figures->count; i++)
        if (!save(&figures->items[i], directory, format, false, err) ||
            !save(&figures->items[i], directory, format, true, err))
            return false;
    return draw(figures, directory, "svg", err) &&
           (same_text(format, "svg") || draw(figures, directory, format, err));
}
