#include "cli/pgo/gcc/data.h"

#include <string.h>

/* A changed type can give the same tokens more sites, as when a division becomes one of integers. GCC checks
 * the number of the other kinds, but reads lists of values without looking for their end. So empty ones
 * follow. */
enum { SPARE_SITES = 256 };

struct writer {
    GByteArray *bytes;
    struct gcov_header header;
    GHashTable *routines; /* by name */
};

static void put_word(struct writer *writer, uint32_t word)
{
    g_byte_array_append(writer->bytes, (const guint8 *)&word, sizeof word);
}

static void put_counter(struct writer *writer, int64_t counter)
{
    put_word(writer, (uint32_t)counter);
    put_word(writer, (uint32_t)((uint64_t)counter >> 32));
}

/* Returns where the body starts, for end_record. */
static size_t begin_record(struct writer *writer, uint32_t tag)
{
    put_word(writer, tag);
    put_word(writer, 0);
    return writer->bytes->len;
}

static void end_record(struct writer *writer, size_t body)
{
    uint32_t length = (writer->bytes->len - body) / gcov_length_unit(writer->header);

    memcpy(writer->bytes->data + body - sizeof length, &length, sizeof length);
}

/* GCC's number for a function that other units can call: the CRC-32 of its symbol and the closing NUL. */
static uint32_t public_ident(const char *symbol)
{
    uint32_t sum = 0;

    for (size_t i = 0, length = strlen(symbol); i <= length; i++) {
        sum ^= (uint32_t)(unsigned char)symbol[i] << 24;
        for (int bit = 0; bit < 8; bit++)
            sum = sum << 1 ^ (sum >> 31 ? 0x04c11db7 : 0);
    }
    return (sum & INT32_MAX) ?: 1;
}

static int64_t value_number(const struct writer *writer, const struct site_value *value)
{
    if (!value->target)
        return value->number;

    const struct routine *callee =
        value->elsewhere ? NULL : g_hash_table_lookup(writer->routines, value->target);

    return callee ? callee->ident : public_ident(value->target);
}

static void put_site(struct writer *writer, const struct site *site)
{
    for (unsigned i = 0; i < site_layouts[site->kind].counters; i++)
        put_counter(writer, site->counters[i]);
    if (site_layouts[site->kind].has_values)
        put_counter(writer, site->values->len);
    for (unsigned i = 0; i < site->values->len; i++) {
        const struct site_value *value = &g_array_index(site->values, struct site_value, i);

        put_counter(writer, value_number(writer, value));
        put_counter(writer, value->count);
    }
}

static void put_sites(struct writer *writer, const struct routine *routine, enum site_kind kind)
{
    static const int64_t spare_sites[SPARE_SITES][2];
    const size_t body = begin_record(writer, TAG_SITE_COUNTERS(kind));

    FOR_EACH (struct site, site, routine->sites)
        if (site->kind == kind)
            put_site(writer, site);
    if (site_layouts[kind].has_values)
        g_byte_array_append(writer->bytes, (const guint8 *)spare_sites, sizeof spare_sites);
    end_record(writer, body);
}

static void put_routine(struct writer *writer, const struct routine *routine)
{
    size_t body = begin_record(writer, TAG_FUNCTION);

    put_word(writer, routine->ident);
    put_word(writer, routine->line_checksum);
    put_word(writer, routine->graph_checksum);
    end_record(writer, body);

    body = begin_record(writer, TAG_ARC_COUNTERS);
    for (unsigned i = 0; i < routine->graph.arc_count; i++)
        if (routine->graph.arcs[i].counted)
            put_counter(writer, routine->graph.arcs[i].count);
    end_record(writer, body);
    for (enum site_kind kind = 0; routine->sites->len > 0 && kind < SITE_KINDS; kind++)
        put_sites(writer, routine, kind);
}

GByteArray *data_format(const struct pgo_unit *unit, struct gcov_header header)
{
    g_autoptr(GHashTable) routines = g_hash_table_new(NULL, NULL);
    struct writer writer = {g_byte_array_new(), header, routines};

    FOR_EACH (struct routine, routine, unit->routines)
        g_hash_table_insert(routines, (void *)routine->name, routine);
    put_word(&writer, MAGIC_DATA);
    put_word(&writer, header.version);
    put_word(&writer, 0); /* the stamp */
    if (gcov_has_checksum(header))
        put_word(&writer, 0);

    size_t body = begin_record(&writer, TAG_SUMMARY);

    put_word(&writer, MIN(unit->runs, INT32_MAX));
    put_word(&writer, MIN(unit->peak, UINT32_MAX));
    end_record(&writer, body);
    FOR_EACH (struct routine, routine, unit->routines)
        if (routine->graph.block_count > 0)
            put_routine(&writer, routine);
    put_word(&writer, 0);
    return writer.bytes;
}
