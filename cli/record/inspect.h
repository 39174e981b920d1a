/* What a program's files tell, before it runs, about whether it can be recorded. */
#ifndef CLI_RECORD_INSPECT_H
#define CLI_RECORD_INSPECT_H

#include <glib.h>
#include <stdbool.h>

struct binary_facts {
    bool is_elf, is_native; /* native: for this command's processor and word size */
    bool calls_hooks;       /* it imports the compiler's hooks or the tracer's functions */
    bool defines_hooks;     /* it exports hooks, which a preloaded tracer cannot replace */
    bool calls_mcount;
    bool starts_programs; /* it imports exec or posix_spawn, as make and shells do */
    bool holds_tracer;    /* the static tracer is linked into it */
    bool changes_user;    /* it is setuid or setgid, and that takes effect */
    char *interpreter;    /* NULL for a static program. Free it with g_free. */
};

/* All false for a file that cannot be read. */
struct binary_facts inspect_binary(const char *path);

#endif
