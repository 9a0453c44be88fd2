#include "measure/number_list.h"

#include <ctype.h>
#include <string.h>

#include "common/number.h"

/* Takes a number and the blanks around it. One too large to hold becomes the largest, for the range check. */
static bool take_number(const char **text, uint64_t *number)
{
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    if (!number_take(text, UINT64_MAX, number))
        *number = UINT64_MAX;
    *text += strspn(*text, "0123456789");
    *text += strspn(*text, " \t\r\n");
    return true;
}

static bool take_range(const char **text, uint64_t *first, uint64_t *last)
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
        uint64_t first, last;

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
