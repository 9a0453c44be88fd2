/* Text files that embed_files(), in cmake/embed.cmake, compiled into the program. */
#pragma once

#include <stddef.h>
#include <strings.h>

struct embedded_file {
    const char *name; /* without directory or extension; NULL after a table's last file */
    const char *text;
};

/* Ignores case. NULL if the table has no such file. */
static inline const struct embedded_file *embedded_find(const struct embedded_file *table, const char *name)
{
    for (; table->name != NULL; table++)
        if (strcasecmp(table->name, name) == 0)
            return table;
    return NULL;
}
