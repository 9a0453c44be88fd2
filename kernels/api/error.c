#include <stdarg.h>
#include <stdio.h>

#include "api/private.h"

void api_error_format(struct vis_error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}
