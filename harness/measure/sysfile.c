#include "measure/sysfile.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

FILE *sysfile_open(const char *directory, const char *name)
{
    char path[PATH_MAX];

    return snprintf(path, sizeof path, "%s/%s", directory, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

bool sysfile_text(const char *directory, const char *name, const char *key, char *text, size_t size)
{
    FILE *file = sysfile_open(directory, name);
    const size_t length = strlen(key);
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;

    if (file == NULL)
        return false;
    while (!found && getline(&line, &capacity, file) > 0)
        found = length == 0 || (strncmp(line, key, length) == 0 && strspn(line + length, " \t:") > 0);
    if (found) {
        const char *value = line + length + strspn(line + length, " \t:");

        snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
    }
    free(line);
    fclose(file);
    return found;
}

uint64_t sysfile_number(const char *directory, const char *name, const char *key, uint64_t missing)
{
    char text[64], *unit;

    if (!sysfile_text(directory, name, key, text, sizeof text) || !isdigit((unsigned char)text[0]))
        return missing;
    const uint64_t number = strtoull(text, &unit, 10);

    return strcmp(unit, " kB") == 0 ? number * 1024 : number;
}
