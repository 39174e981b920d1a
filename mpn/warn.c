#include "mpn/dispatch.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void limbtrace_mpn_warn(const char *first, ...)
{
    enum { LONGEST_PART = 128 };
    char message[1024] = "limbtrace: ";
    char *end = strchr(message, '\0');
    va_list parts;

    va_start(parts, first);
    for (const char *part = first; part && end + LONGEST_PART < message + sizeof message;
         part = va_arg(parts, const char *))
        end = mempcpy(end, part, strnlen(part, LONGEST_PART));
    va_end(parts);
    *end++ = '\n';
    (void)!write(STDERR_FILENO, message, end - message);
}
