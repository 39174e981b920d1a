#include "cli/pgo/gcc/data.h"

#include "cli/pgo/profile/counts.h"

/* No function has this many counters of one kind: the bound keeps a wrong length from exhausting memory. */
enum { MAX_ZERO_COUNTERS = 1 << 20, MAX_ALIGNMENT = 1 << 30 };

struct reader {
    struct pgo_unit *unit;
    GHashTable *routines;    /* by ident */
    struct routine *routine; /* the one that the next records describe */
    uint32_t previous_tag;
};

static GHashTable *index_by_ident(const struct pgo_unit *unit)
{
    GHashTable *routines = g_hash_table_new(NULL, NULL);

    FOR_EACH (struct routine, routine, unit->routines)
        g_hash_table_insert(routines, GUINT_TO_POINTER(routine->ident), routine);
    return routines;
}

static bool has_counters(const struct record *record)
{
    return record->zero_counters > 0 || gcov_has_more(&record->body);
}

static int64_t next_counter(struct record *record)
{
    if (record->zero_counters == 0)
        return gcov_counter(&record->body);
    record->zero_counters--;
    return 0;
}

static int64_t next_count(struct record *record)
{
    int64_t count = next_counter(record);

    record->body.broken |= !count_in_range(count);
    return count;
}

static bool read_function(struct reader *reader, struct cursor *body)
{
    reader->routine = NULL;
    if (!gcov_has_more(body))
        return true;

    void *ident = GUINT_TO_POINTER(gcov_word(body));

    reader->routine = g_hash_table_lookup(reader->routines, ident);
    g_hash_table_remove(reader->routines, ident);
    return reader->routine && gcov_word(body) == reader->routine->line_checksum &&
           gcov_word(body) == reader->routine->graph_checksum;
}

static bool read_arcs(struct graph *graph, struct record *record)
{
    for (unsigned i = 0; i < graph->arc_count; i++)
        if (graph->arcs[i].counted)
            graph->arcs[i].count = next_count(record);
    return !has_counters(record) && graph_solve(graph);
}

static void read_values(struct site *site, struct record *record)
{
    for (int64_t left = next_count(record); left > 0 && !record->body.broken; left--) {
        struct site_value value = {.number = next_counter(record)};

        value.count = next_count(record);
        g_array_append_val(site->values, value);
    }
}

static void read_site(struct site *site, struct record *record)
{
    if (site->kind == SITE_ALIGNMENT) {
        /* The union of the addresses seen, of which GCC uses only the lowest bit that is set. */
        uint64_t addresses = next_counter(record);

        site->counters[0] = (int64_t)MIN(addresses & -addresses, MAX_ALIGNMENT);
    } else if (site->kind == SITE_AVERAGE) {
        /* A sum of sizes can be any number; one that is out of range is treated as never measured. */
        int64_t sum = next_counter(record), times = next_count(record);

        site->counters[0] = count_in_range(sum) ? sum : 0;
        site->counters[1] = count_in_range(sum) ? times : 0;
    } else if (site->kind == SITE_FIRST_RUN) {
        site->counters[0] = next_counter(record);
        record->body.broken |= (uint64_t)site->counters[0] > SITE_LAST_FIRST_RUN;
    } else {
        for (unsigned i = 0; i < site_layouts[site->kind].counters; i++)
            site->counters[i] = next_count(record);
    }
    if (site_layouts[site->kind].has_values)
        read_values(site, record);
}

static bool read_record(struct reader *reader, struct record *record)
{
    if (record->tag == TAG_FUNCTION)
        return read_function(reader, &record->body);
    if (record->tag == TAG_SUMMARY) {
        reader->unit->runs = gcov_word(&record->body);
        reader->unit->peak = gcov_word(&record->body);
        return true;
    }
    if (!reader->routine || record->tag <= reader->previous_tag || record->zero_counters > MAX_ZERO_COUNTERS)
        return false;
    if (record->tag == TAG_ARC_COUNTERS)
        return read_arcs(&reader->routine->graph, record);
    for (enum site_kind kind = 0; kind < SITE_KINDS; kind++)
        while (record->tag == TAG_SITE_COUNTERS(kind) && has_counters(record))
            read_site(routine_add_site(reader->routine, kind), record);
    return true;
}

bool data_parse(const char *path, GBytes *bytes, struct gcov_header notes, struct pgo_unit *unit,
                GError **error)
{
    g_autoptr(GHashTable) routines = index_by_ident(unit);
    struct reader reader = {.unit = unit, .routines = routines};
    struct cursor file;

    if (!gcov_open(&file, path, bytes, MAGIC_DATA, error))
        return false;
    if (file.header.version != notes.version || file.header.stamp != notes.stamp)
        return fail(error,
                    "%s comes from another compilation than the notes beside it\n"
                    "  Remove it, link the program again and repeat the training run.",
                    path);
    for (struct record record; gcov_next_record(&file, &record); reader.previous_tag = record.tag)
        if (!read_record(&reader, &record) || record.body.broken)
            return fail(error, "%s is damaged\n  Remove it and repeat the training run.", path);
    if (file.broken)
        return fail(error, "%s is cut short\n  Remove it and repeat the training run.", path);
    if (gcov_has_more(&file) || unit->runs == 0)
        return fail(error, "%s is damaged\n  Remove it and repeat the training run.", path);
    return true;
}

static void name_target(struct site_value *value, GHashTable *near, GHashTable *all)
{
    void *ident = GUINT_TO_POINTER((uint32_t)value->number);
    const struct routine *callee = g_hash_table_lookup(near, ident) ?: g_hash_table_lookup(all, ident);

    value->elsewhere = !g_hash_table_contains(near, ident);
    value->target = callee ? callee->name : g_intern_static_string("?");
    value->number = 0;
}

void data_name_targets(GPtrArray *units)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);

    FOR_EACH (struct pgo_unit, unit, units)
        FOR_EACH (struct routine, routine, unit->routines)
            g_hash_table_insert(all, GUINT_TO_POINTER(routine->ident), routine);
    FOR_EACH (struct pgo_unit, unit, units) {
        g_autoptr(GHashTable) near = index_by_ident(unit);

        FOR_EACH (struct routine, routine, unit->routines)
            FOR_EACH (struct site, site, routine->sites)
                for (unsigned i = 0; site->kind == SITE_CALL_TARGETS && i < site->values->len; i++)
                    name_target(&g_array_index(site->values, struct site_value, i), near, all);
    }
}
