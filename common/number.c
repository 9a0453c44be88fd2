#include "common/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n"

bool number_take(const char **text, uint64_t most, uint64_t *value)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *value = strtoull(*text, &end, 10);
    if (errno != 0 || *value > most)
        return false;
    *text = end;
    return true;
}

bool number_parse(const char *text, uint64_t least, uint64_t most, uint64_t *value)
{
    text += strspn(text, WHITE_SPACE);
    return number_take(&text, most, value) && *value >= least && text[strspn(text, WHITE_SPACE)] == '\0';
}
