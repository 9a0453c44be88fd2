/*
 * Prints the visible rows of a table's first page, for a snapshot in which nobody is running.
 *
 *     scan-page CAPTURE/heap CAPTURE/pg_xact/0000 XMAX
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <visibility.h>

#define XIDS_PER_SEGMENT (32 * VIS_PAGE_BYTES * 4)

static _Alignas(8) unsigned char page[VIS_PAGE_BYTES];
static _Alignas(4) unsigned char commit_log[32 * VIS_PAGE_BYTES];

static size_t read_file(const char *path, void *buffer, size_t room)
{
    FILE *file = fopen(path, "rb");

    if (file == NULL) {
        perror(path);
        exit(2);
    }
    const size_t bytes = fread(buffer, 1, room, file);

    fclose(file);
    return bytes;
}

static bool print_visible(const struct vis_logs *logs, uint32_t xmax, struct vis_error *error)
{
    const struct vis_snapshot_data data = {.xmin = xmax, .xmax = xmax};
    struct vis_snapshot *snapshot =
        vis_snapshot_prepare(&data, logs, NULL, VIS_FOR_PAGES, VIS_LINES_ROOM, error);
    uint16_t lines[VIS_LINES_ROOM];

    if (snapshot == NULL)
        return false;
    const int count = vis_page_scan(snapshot, page, NULL, lines, error);

    for (int i = 0; i < count; i++)
        printf("(0,%u)\n", lines[i]);
    vis_snapshot_free(snapshot);
    return count >= 0;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: scan-page HEAP_FILE CLOG_SEGMENT XMAX\n", stderr);
        return 2;
    }
    const char *slash = strrchr(argv[2], '/');
    const uint32_t segment = (uint32_t)strtoul(slash != NULL ? slash + 1 : argv[2], NULL, 16);
    const size_t clog_bytes = read_file(argv[2], commit_log, sizeof commit_log);
    struct vis_error error;

    read_file(argv[1], page, sizeof page);
    struct vis_logs *logs = vis_logs_create(&error);
    const bool done =
        logs != NULL && vis_logs_set_clog(logs, segment * XIDS_PER_SEGMENT, commit_log, clog_bytes, &error) &&
        vis_page_check(page, &error) && print_visible(logs, (uint32_t)strtoul(argv[3], NULL, 10), &error);

    vis_logs_free(logs);
    if (!done)
        fprintf(stderr, "scan-page: %s\n", error.message);
    return done ? 0 : 1;
}
