#include "cli/util/source_file.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_BYTES = 64 << 20 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void close_source(struct source_file *file)
{
    g_clear_pointer(&file->text, g_free);
    g_clear_pointer(&file->lines, g_ptr_array_unref);
}

struct source_file open_source(const char *path)
{
    struct source_file file = {.lines = g_ptr_array_new()};
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MOST_FILE_BYTES || !g_file_get_contents(path, &file.text, NULL, NULL))
        return file;
    file.modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;

    char *rest = file.text + (g_str_has_prefix(file.text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);

    while (rest && *rest)
        g_ptr_array_add(file.lines, g_strchomp(strsep(&rest, "\n")));
    return file;
}
