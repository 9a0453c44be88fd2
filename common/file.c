#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_join(const char *directory, const char *name)
{
    const size_t length = strlen(directory);
    struct path path;

    snprintf(path.text, sizeof path.text, "%s%s%s", directory,
             length > 0 && directory[length - 1] == '/' ? "" : "/", name);
    return path;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

int file_open(const char *path, uint64_t *size, struct error *err)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (file < 0) {
        error_format(err, ERROR_INPUT, "%s", strerror(errno));
        return -1;
    }
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_format(err, ERROR_INPUT, "not a regular file");
        close(file);
        return -1;
    }
    *size = (uint64_t)status.st_size;
    return file;
}

bool file_read_at(int file, void *to, size_t bytes, uint64_t offset, struct error *err)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t got = pread(file, (char *)to + done, bytes - done, (off_t)(offset + done));

        if (got <= 0)
            return error_set(err, ERROR_INPUT, "cannot read: %s",
                             got == 0 ? "the file has shrunk" : strerror(errno));
        done += (size_t)got;
    }
    return true;
}

static bool read_text(int file, char *text, size_t size, struct error *err)
{
    if (text == NULL)
        return error_out_of_memory(err);
    if (!file_read_at(file, text, size, 0, err))
        return false;
    text[size] = '\0';
    return strlen(text) == size ||
           error_set(err, ERROR_INPUT,
                     "not plain text: it holds zero bytes, as UTF-16 does; save it as UTF-8");
}

char *file_read_text(const char *path, size_t most_bytes, size_t *length, struct error *err)
{
    uint64_t size;
    const int file = file_open(path, &size, err);
    char *text = NULL;

    if (file < 0)
        return NULL;
    if (size > most_bytes) {
        error_format(err, ERROR_INPUT, "larger than the limit of %zu bytes", most_bytes);
    } else if (!read_text(file, text = malloc(size + 1), size, err)) {
        free(text);
        text = NULL;
    }
    close(file);
    *length = size;
    return text;
}
