#include "cli/read/gmon/records.h"

#include "cli/read/runs.h"
#include "cli/util/error.h"

#include <string.h>
#include <sys/gmon_out.h>

struct input {
    const char *at, *end;
    bool ran_out;
};

/* NULL past the end. */
static const void *take(struct input *input, uint64_t bytes)
{
    input->ran_out |= bytes > (uint64_t)(input->end - input->at);
    if (input->ran_out)
        return NULL;
    input->at += bytes;
    return input->at - bytes;
}

static uint64_t number_at(const void *bytes, size_t count)
{
    uint64_t number = 0;

    memcpy(&number, bytes, count);
    return number;
}

#define NUMBER(field) number_at(field, sizeof(field))

/* profil puts an address in bin (address - low) / 2 * scale / 65536, and glibc rounds the scale down. */
static uint64_t bin_start(uint64_t index, uint64_t bin_count, uint64_t text_bytes)
{
    uint64_t scale = (uint64_t)MIN((float)(2 * bin_count) / (float)text_bytes * 65536, 65536);

    return scale ? 2 * ((index * 65536 + scale - 1) / scale) : 0;
}

static bool read_histogram(struct input *input, struct gmon_records *records)
{
    const struct gmon_hist_hdr *header = take(input, sizeof *header);
    uint64_t count = header ? NUMBER(header->hist_size) : 0;
    const char *counters = take(input, count * sizeof(uint16_t));

    if (!header || !counters)
        return false;

    uint64_t low = NUMBER(header->low_pc), high = NUMBER(header->high_pc);

    records->text_end = MAX(records->text_end, high);
    records->rate_hz = NUMBER(header->prof_rate);
    if (high <= low || records->rate_hz == 0)
        return false;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t start = bin_start(i, count, high - low);
        struct gmon_bin bin = {low + start, bin_start(i + 1, count, high - low) - start,
                               number_at(counters + i * sizeof(uint16_t), sizeof(uint16_t))};

        if (bin.samples)
            g_array_append_val(records->bins, bin);
    }
    return true;
}

static bool read_arc(struct input *input, struct gmon_records *records)
{
    const struct gmon_cg_arc_record *stored = take(input, sizeof *stored);

    if (!stored)
        return false;

    struct gmon_arc arc = {NUMBER(stored->from_pc), NUMBER(stored->self_pc), NUMBER(stored->count)};

    g_array_append_val(records->arcs, arc);
    return true;
}

static bool read_records(struct input *input, struct gmon_records *records)
{
    const struct gmon_hdr *header = take(input, sizeof *header);
    bool sound = header && NUMBER(header->version) == GMON_VERSION;

    while (sound && input->at < input->end) {
        char tag = *input->at++;

        sound = tag == GMON_TAG_TIME_HIST ? read_histogram(input, records)
                                          : tag == GMON_TAG_CG_ARC && read_arc(input, records);
    }
    return sound && records->rate_hz;
}

struct gmon_records *gmon_records_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = map_file(path, error);

    if (!bytes)
        return NULL;

    const char *start = g_bytes_get_data(bytes, NULL);
    struct input input = {start, start + g_bytes_get_size(bytes), false};
    g_autoptr(GmonRecords) records = g_new0(struct gmon_records, 1);

    records->bins = g_array_new(FALSE, FALSE, sizeof(struct gmon_bin));
    records->arcs = g_array_new(FALSE, FALSE, sizeof(struct gmon_arc));
    if (read_records(&input, records))
        return g_steal_pointer(&records);
    fail(error, "%s is %s\n  Run the program again, and let it exit.", path,
         input.ran_out ? "cut short" : "damaged, or not from a 64-bit program that uses glibc");
    return NULL;
}

void gmon_records_free(struct gmon_records *records)
{
    g_array_unref(records->bins);
    g_array_unref(records->arcs);
    g_free(records);
}
