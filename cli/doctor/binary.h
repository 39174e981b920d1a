/* What one ELF file says about its hooks, its tracer and its debug information. */
#ifndef CLI_DOCTOR_BINARY_H
#define CLI_DOCTOR_BINARY_H

#include "cli/record/inspect.h"
#include "cli/symbols/module_file.h"

#include <glib.h>
#include <stdbool.h>

/* What runs when a hook is called. */
enum hook_body {
    BODY_NONE,
    BODY_LIMBTRACE, /* the tracer, or the anchor that leads to it */
    BODY_GLIBC,     /* the empty functions */
    BODY_OTHER,
};

struct binary {
    char *path;
    const char *name; /* the last part of path */
    struct binary_facts facts;
    bool dynamic;     /* is a shared library or loads some */
    bool library;     /* cannot be run by itself */
    bool calls_hooks; /* __cyg_profile_func_enter */
    bool calls_mcount;
    bool has_zones;
    bool writes_gmon;    /* linked with -pg */
    bool has_kernels;    /* exports GMP's kernels, as libgmp and liblimbtrace-mpn do */
    enum hook_body body; /* its definition of the hooks */
    bool exports_body;   /* other modules can bind to it */
    bool binds_locally;  /* its own calls go to it, whatever else is loaded */
    enum detail detail;
};

/* Fails unless path is an ELF program or shared library. */
struct binary *binary_examine(const char *path, GError **error);

/* A stripped static program does not show whether it has hooks. */
bool binary_is_opaque(const struct binary *binary);

void binary_free(void *binary);

#endif
