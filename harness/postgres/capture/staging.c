#include "postgres/capture/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool staging_choose(struct staging *staging, const char *target, struct error *err)
{
    size_t length = strlen(target);
    struct stat existing;

    while (length > 1 && target[length - 1] == '/')
        length--;
    if (length == 0 || length >= sizeof staging->target)
        return error_set(err, ERROR_INPUT, "the output directory's name is empty or too long");
    snprintf(staging->target, sizeof staging->target, "%.*s", (int)length, target);
    if (lstat(staging->target, &existing) == 0)
        return error_set(err, ERROR_INPUT, "%s already exists; name a new directory", target);
    return true;
}

bool staging_begin(struct staging *staging, struct error *err)
{
    snprintf(staging->path, sizeof staging->path, "%s.partial-%d", staging->target, (int)getpid());
    if (mkdir(staging->path, 0777) != 0)
        return error_set(err, ERROR_INPUT, "cannot create %s: %s", staging->target, strerror(errno));
    staging->directory = open(staging->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (staging->directory >= 0)
        return true;
    error_format(err, ERROR_FAILED, "cannot open %s: %s", staging->path, strerror(errno));
    rmdir(staging->path);
    return false;
}

bool staging_write_failed(const struct staging *staging, const char *name, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cannot write %s/%s: %s", staging->target, name, strerror(errno));
}

bool staging_make_directory(const struct staging *staging, const char *name, struct error *err)
{
    return mkdirat(staging->directory, name, 0777) == 0 || staging_write_failed(staging, name, err);
}

FILE *staging_create(const struct staging *staging, const char *name, struct error *err)
{
    const int descriptor = openat(staging->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");

    if (file == NULL)
        staging_write_failed(staging, name, err);
    return file;
}

bool staging_close(const struct staging *staging, const char *name, FILE *file, bool filled,
                   struct error *err)
{
    const bool intact = !ferror(file);
    const bool closed = fclose(file) == 0;

    return filled && ((intact && closed) || staging_write_failed(staging, name, err));
}

bool staging_write(const struct staging *staging, const char *name, const void *data, size_t size,
                   struct error *err)
{
    FILE *file = staging_create(staging, name, err);

    if (file == NULL)
        return false;
    fwrite(data, 1, size, file);
    return staging_close(staging, name, file, true, err);
}

bool staging_publish(struct staging *staging, struct error *err)
{
    /* Should something have taken the name meanwhile, this fails unless that is an empty directory. */
    if (rename(staging->path, staging->target) != 0)
        return error_set(err, ERROR_FAILED, "cannot create %s: %s", staging->target, strerror(errno));
    close(staging->directory);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void staging_discard(struct staging *staging)
{
    const int open_directories = 4;

    close(staging->directory);
    nftw(staging->path, remove_entry, open_directories, FTW_DEPTH | FTW_PHYS);
}
