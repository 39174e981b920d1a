#include "cli/symbols/names.h"

#include "cli/util/text.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

static bool matches_any(const char *const *patterns, const char *text)
{
    while (*patterns && !text_matches(*patterns, text))
        patterns++;
    return *patterns != NULL;
}

static bool marks_clone(const char *word)
{
    static const char *const words[] = {"constprop", "isra",        "part",   "cold",
                                        "lto_priv",  "llvm",        "clone",  "localalias",
                                        "__uniq",    "specialized", "__part", NULL};

    return g_strv_contains(words, word) || (*word && !word[strspn(word, G_CSET_DIGITS)]);
}

/* Our kernels' paths, and what the target_clones attribute appends. */
static bool marks_variant(const char *word)
{
    static const char *const patterns[] = {"generic", "x86_64", "adx",  "avx*",   "default", "sse*",
                                           "ssse3",   "fma",    "bmi*", "arch_*", "popcnt",  NULL};

    return matches_any(patterns, word);
}

/* Takes "_CPU" of GMP's fat builds, or our "__PATH", off the end of a kernel's name. */
static char *cut_kernel_variant(char *name)
{
    static const char *const processors[] = {
        "x86_64",   "fat",   "k8",     "k10",  "bd[1-4]",    "bt[12]",   "bobcat", "zen",     "zen[2-9]",
        "pentium4", "core2", "corei*", "atom", "silvermont", "goldmont", "nano",   "skylake", NULL};

    for (char *mark = strchr(name + strlen("__gmpn_"), '_'); mark; mark = strchr(mark + 1, '_')) {
        bool ours = mark[1] == '_' && marks_variant(mark + 2);

        if (ours || matches_any(processors, mark + 1)) {
            *mark = '\0';
            return g_strdup(mark + 1 + ours);
        }
    }
    return NULL;
}

static const char *without_gmp_prefix(const char *name)
{
    static const char *const mp_names[] = {"__gmp[nzqf]_?*", "__gmp_?et_memory_functions", NULL};
    static const char *const gmp_names[] = {"__gmp_*printf", "__gmp_*scanf", "__gmp_rand*", "__gmp_urandom*",
                                            NULL};

    if (!g_str_has_prefix(name, "__gmp"))
        return name;
    return name + (matches_any(mp_names, name)    ? strlen("__g")
                   : matches_any(gmp_names, name) ? strlen("__")
                                                  : 0);
}

static char *demangle(const char *name)
{
    const char *procedure = g_str_has_prefix(name, "__") ? strstr(name + 2, "_MOD_") : NULL;

    if (procedure)
        return g_strdup_printf("%.*s::%s", (int)(procedure - name - 2), name + 2,
                               procedure + strlen("_MOD_"));

    char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
    char *result = g_strdup(demangled ? demangled : without_gmp_prefix(name));

    free(demangled);
    return result;
}

/* Rust's older mangling has dots of its own, before the final hash. */
static size_t stem_length(const char *symbol)
{
    const char *last_dots = g_str_has_prefix(symbol, "_ZN") ? g_strrstr(symbol, "..") : NULL;
    const char *from = last_dots ? last_dots + 2 : symbol;

    return *symbol == '.' ? strlen(symbol) : (size_t)(from - symbol) + strcspn(from, ".");
}

char *name_of_symbol(const char *symbol, char **variant)
{
    size_t length = stem_length(symbol);
    g_autofree char *stem = g_strndup(symbol, length);
    g_auto(GStrv) suffixes = g_strsplit(symbol + length + (symbol[length] == '.'), ".", -1);

    *variant = g_str_has_prefix(stem, "__gmpn_") ? cut_kernel_variant(stem) : NULL;

    g_autofree char *plain = demangle(stem);
    GString *name = g_string_new(plain);
    bool after_kept_word = false;

    for (char **word = suffixes; *word; word++) {
        if (!*variant && marks_variant(*word)) {
            *variant = g_strdup(*word);
        } else if (!marks_clone(*word) || (after_kept_word && g_ascii_isdigit(**word))) {
            g_string_append_printf(name, ".%s", *word); /* outlined code, as in main._omp_fn.0 */
            after_kept_word = !g_ascii_isdigit(**word);
        }
    }
    return g_string_free(name, FALSE);
}

bool symbol_is_cold_part(const char *symbol)
{
    return g_str_has_suffix(symbol, ".cold") || strstr(symbol, ".cold.");
}
