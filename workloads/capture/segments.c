#include "workloads/capture/segments.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"
#include "workloads/storage.h"

#define CLOG_SEGMENTS (CLOG_RING_PAGES / SLRU_PAGES_PER_SEGMENT)

/* The segment files of one directory. */
struct listing {
    enum log_kind log;
    bool *present; /* by segment number */
    uint32_t limit;
    uint32_t count;
    uint32_t end; /* one past the highest number present */
};

struct segment_path segment_path(enum log_kind log, uint32_t number)
{
    struct segment_path path;

    snprintf(path.text, sizeof path.text, "%s/%04X", log_layouts[log].directory, number);
    return path;
}

static bool list_segments(struct listing *listing, struct capture *capture, enum log_kind log,
                          struct error *err)
{
    const struct path path = path_join(capture->directory, log_layouts[log].directory);

    *listing = (struct listing){.log = log, .limit = log_segment_of(log, UINT32_MAX) + 1};
    listing->present = dataset_reserve(&capture->dataset, listing->limit, err);
    if (listing->present == NULL)
        return false;
    DIR *directory = opendir(path.text);

    if (directory == NULL)
        return errno == ENOENT || error_set(err, ERROR_INPUT, "%s: %s", path.text, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        const unsigned long number = strtoul(entry->d_name, NULL, 16);
        const struct segment_path proper = segment_path(log, (uint32_t)number);

        if (number < listing->limit && strcmp(entry->d_name, strrchr(proper.text, '/') + 1) == 0) {
            listing->present[number] = true;
            listing->count++;
            listing->end = (uint32_t)max_u64(listing->end, number + 1);
        }
    }
    closedir(directory);
    return true;
}

static bool map_file(int file, uint64_t size, uint8_t *at, struct error *err)
{
    const size_t torn = size % SLRU_PAGE_BYTES;

    if (size > SLRU_SEGMENT_BYTES)
        return error_set(err, ERROR_INPUT,
                         "larger than a segment of %u bytes: only 8192-byte blocks are supported",
                         SLRU_SEGMENT_BYTES);
    if (size > 0 && mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file,
                         0) == MAP_FAILED)
        return error_set(err, ERROR_FAILED, "cannot map: %s", strerror(errno));
    /* Part of a page counts as a gap, and gaps read as zero. The mapping is private. */
    memset(at + size - torn, 0, torn);
    return true;
}

/* Maps a file over a segment's worth of the dataset's reserved memory. */
static bool map_segment(struct capture *capture, const struct listing *listing, uint32_t number, uint8_t *at,
                        struct slru_segment *segment, struct error *err)
{
    const struct path path = path_join(capture->directory, segment_path(listing->log, number).text);
    uint64_t size = 0;
    const int file = file_open(path.text, &size, err);
    const bool mapped = file >= 0 && map_file(file, size, at, err);

    if (file >= 0)
        close(file);
    *segment = (struct slru_segment){at, (uint32_t)(size / SLRU_PAGE_BYTES)};
    capture->log_bytes += size;
    return mapped || error_locate(err, "%s", path.text);
}

static bool map_slru(struct capture *capture, struct slru *slru, enum log_kind log, struct error *err)
{
    struct listing listing;

    if (!list_segments(&listing, capture, log, err))
        return false;
    struct slru_segment *segments = dataset_reserve(&capture->dataset, listing.end * sizeof *segments, err);
    uint8_t *at = dataset_reserve(&capture->dataset, (uint64_t)listing.count * SLRU_SEGMENT_BYTES, err);

    if (segments == NULL || at == NULL)
        return false;
    for (uint32_t number = 0; number < listing.end; number++) {
        if (!listing.present[number])
            continue;
        if (!map_segment(capture, &listing, number, at, &segments[number], err))
            return false;
        at += SLRU_SEGMENT_BYTES;
    }
    *slru = (struct slru){segments, listing.end};
    return true;
}

struct segment_range {
    uint32_t first;
    uint32_t length;
};

/* The shortest range that has every segment. Numbers wrap around, so it is everything but the widest gap. */
static struct segment_range covering_range(const struct listing *listing)
{
    struct segment_range range = {0, 0};
    uint32_t gap = CLOG_SEGMENTS - listing->end;

    for (uint32_t number = 0; number < listing->end; number++) {
        if (listing->present[number] && (range.length == 0 || CLOG_SEGMENTS - gap < range.length))
            range = (struct segment_range){number, CLOG_SEGMENTS - gap};
        gap = listing->present[number] ? 0 : gap + 1;
    }
    return range;
}

static bool map_clog(struct capture *capture, struct clog *clog, struct error *err)
{
    struct listing listing;

    if (!list_segments(&listing, capture, LOG_CLOG, err))
        return false;
    const struct segment_range range = covering_range(&listing);
    uint8_t *bits = dataset_reserve(&capture->dataset, (uint64_t)range.length * SLRU_SEGMENT_BYTES, err);
    bool *has_page = dataset_reserve(&capture->dataset, range.length * SLRU_PAGES_PER_SEGMENT, err);
    uint32_t held = 0;

    if (bits == NULL || has_page == NULL)
        return false;
    *clog =
        (struct clog){.bits = bits, .first_xid = range.first * SLRU_PAGES_PER_SEGMENT * CLOG_XIDS_PER_PAGE};
    for (uint32_t i = 0; i < range.length; i++) {
        const uint32_t number = (range.first + i) % CLOG_SEGMENTS;
        struct slru_segment segment;

        if (!listing.present[number])
            continue;
        if (!map_segment(capture, &listing, number, bits + (size_t)i * SLRU_SEGMENT_BYTES, &segment, err))
            return false;
        memset(has_page + i * SLRU_PAGES_PER_SEGMENT, true, segment.page_count);
        held += segment.page_count;
        clog->page_count = i * SLRU_PAGES_PER_SEGMENT + segment.page_count;
    }
    clog->has_page = held == clog->page_count ? NULL : has_page;
    return true;
}

bool capture_map_logs(struct capture *capture, struct error *err)
{
    struct xact_logs *logs = &capture->dataset.logs;

    logs->complete = true;
    return map_clog(capture, &logs->clog, err) && map_slru(capture, &logs->subtrans, LOG_SUBTRANS, err) &&
           map_slru(capture, &logs->multis.offsets, LOG_MULTI_OFFSETS, err) &&
           map_slru(capture, &logs->multis.members, LOG_MULTI_MEMBERS, err);
}
