#include "report/file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/pool.h"

#define LINKS_MAX 40

struct destination {
    struct pool pool;
    const char *target;
    const char *draft; /* beside the target; NULL if that is written in place */
    bool exists;
    struct stat status;
};

static const char *beside(struct pool *pool, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');

    if (slash == NULL || name[0] == '/')
        return pool_printf(pool, "%s", name);
    return pool_printf(pool, "%.*s/%s", (int)(slash - path), path, name);
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static const char *follow_links(struct pool *pool, const char *path)
{
    char link[PATH_MAX];
    ssize_t length;

    for (int i = 0; i < LINKS_MAX && (length = readlink(path, link, sizeof link - 1)) > 0; i++) {
        link[length] = '\0';
        path = beside(pool, path, link);
    }
    return path;
}

/* These three leave the cause of a failure in errno. */
static bool find_destination(struct destination *to, const char *path)
{
    *to = (struct destination){.target = path};
    to->exists = stat(path, &to->status) == 0;
    if (to->exists ? access(path, W_OK) != 0 : errno != ENOENT || path[0] == '\0')
        return false;
    if (to->exists && S_ISDIR(to->status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (to->exists && !S_ISREG(to->status.st_mode))
        return true;

    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return false;
    to->target = follow_links(&to->pool, path);
    to->draft = beside(&to->pool, to->target, pool_printf(&to->pool, ".visbench-%jx", (uintmax_t)unique));
    return true;
}

static bool write_and_close(FILE *out, bool sync, file_writer_fn *writer, const void *subject)
{
    if (out == NULL)
        return false;
    writer(out, subject);
    const bool written = fflush(out) == 0 && !ferror(out) && (!sync || fsync(fileno(out)) == 0);
    return fclose(out) == 0 && written;
}

static bool write_destination(const struct destination *to, file_writer_fn *writer, const void *subject)
{
    if (to->draft == NULL)
        return write_and_close(fopen(to->target, "we"), false, writer, subject);
    return write_and_close(fopen(to->draft, "wxe"), true, writer, subject) &&
           (!to->exists || chmod(to->draft, to->status.st_mode & ACCESSPERMS) == 0) &&
           rename(to->draft, to->target) == 0;
}

static bool finish(struct destination *to, bool done, const char *path, enum error_kind kind,
                   struct error *err)
{
    if (!done)
        error_format(err, kind, "cannot write %s: %s", path, strerror(errno));
    if (to->draft != NULL)
        unlink(to->draft);
    pool_free(&to->pool);
    return done;
}

bool file_replace(const char *path, file_writer_fn *writer, const void *subject, struct error *err)
{
    struct destination to;
    const bool done = find_destination(&to, path) && write_destination(&to, writer, subject);

    return finish(&to, done, path, ERROR_FAILED, err);
}

/* One byte is enough to find a disk that is already full. */
static void write_probe(FILE *out, __attribute__((unused)) const void *subject)
{
    fputc('\n', out);
}

bool file_check_replace(const char *path, struct error *err)
{
    struct destination to;
    const bool done = find_destination(&to, path) &&
                      (to.draft == NULL || write_and_close(fopen(to.draft, "wxe"), false, write_probe, NULL));

    return finish(&to, done, path, ERROR_INPUT, err);
}
