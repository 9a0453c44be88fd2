#include "measure/number_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Takes a number and the blanks around it. */
static bool take_number(const char **text, unsigned long *number)
{
    const char *start = *text + strspn(*text, " \t");
    char *end;

    if (!isdigit((unsigned char)*start))
        return false;
    *number = strtoul(start, &end, 10);
    *text = end + strspn(end, " \t\r\n");
    return true;
}

static bool take_range(const char **text, unsigned long *first, unsigned long *last)
{
    if (!take_number(text, first))
        return false;
    *last = *first;
    if (**text == '-') {
        ++*text;
        if (!take_number(text, last) || *last < *first)
            return false;
    }
    return **text == ',' || **text == '\0';
}

bool number_list_parse(const char *text, unsigned least, unsigned most, unsigned *values, unsigned *count,
                       struct error *err)
{
    *count = 0;
    do {
        unsigned long first, last;

        if (!take_range(&text, &first, &last))
            return error_set(err, ERROR_INPUT,
                             "expected numbers or rising ranges between commas, as in 1,2,4-8");
        if (first < least || last > most)
            return error_set(err, ERROR_INPUT, "the numbers must be from %u to %u", least, most);
        for (unsigned i = 0; i < *count; i++)
            if (values[i] >= first && values[i] <= last)
                return error_set(err, ERROR_INPUT, "%u is listed twice", values[i]);
        while (first <= last)
            values[(*count)++] = (unsigned)first++;
    } while (*text++ == ',');
    return true;
}
