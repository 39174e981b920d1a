/* `limbtrace pgo apply` on its own, so that --with-pgo-profile needs no limbtrace to build limbtrace. */
#include "cli/pgo/launch/launch.h"

int main(int argc, char **argv)
{
    if (argc >= 3)
        return launch_apply(argv[1], argv + 2);
    complain("usage: %s FILE COMPILER ARGUMENT...", argv[0]);
    return STATUS_USAGE;
}
