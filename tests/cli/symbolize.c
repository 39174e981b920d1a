/* Prints what the command's symbols say about each address on standard input, for comparison with other
 * tools: name, symbol, file and line for each inlined frame, then an empty line. */
#include "cli/model/build.h"
#include "cli/symbols/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    struct stat status;
    char line[64];

    if (argc != 2 || stat(argv[1], &status) != 0)
        return 2;

    g_autoptr(Profile) profile = profile_new();
    struct symbols *symbols = symbols_open(NULL, profile);
    struct module_identity identity = {argv[1], NULL, status.st_size,
                                       status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec};
    struct symbol_table *table = symbols_table(symbols, &identity);

    while (fgets(line, sizeof line, stdin)) {
        const struct code_frame *frame = symbols_frame(table, strtoull(line, NULL, 16));

        for (; frame; frame = frame->host)
            printf("%s\t%s\t%s\t%u\n", frame->name, frame->symbol ? frame->symbol : "",
                   frame->at.file ? frame->at.file : "", frame->at.line);
        putchar('\n');
    }
    symbols_free(symbols);
    return 0;
}
