#include "cli/util/json.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

enum { FLUSH_BYTES = 1 << 16 };

struct json {
    yajl_gen generator;
    FILE *stream;
};

struct json *json_open(FILE *stream)
{
    struct json *json = g_new(struct json, 1);

    *json = (struct json){yajl_gen_alloc(NULL), stream};
    return json;
}

static void flush_from(struct json *json, size_t least_bytes)
{
    const unsigned char *buffer;
    size_t bytes;

    yajl_gen_get_buf(json->generator, &buffer, &bytes);
    if (bytes >= least_bytes) {
        fwrite(buffer, 1, bytes, json->stream);
        yajl_gen_clear(json->generator);
    }
}

void json_close(struct json *json)
{
    flush_from(json, 1);
    putc('\n', json->stream);
    yajl_gen_free(json->generator);
    g_free(json);
}

static void write_string(struct json *json, const char *text)
{
    g_autofree char *repaired = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    const char *valid = repaired ? repaired : text;

    yajl_gen_string(json->generator, (const unsigned char *)valid, strlen(valid));
}

static yajl_gen begin_value(struct json *json, const char *key)
{
    flush_from(json, FLUSH_BYTES);
    if (key)
        write_string(json, key);
    return json->generator;
}

void json_begin_object(struct json *json, const char *key)
{
    yajl_gen_map_open(begin_value(json, key));
}

void json_end_object(struct json *json)
{
    yajl_gen_map_close(json->generator);
}

void json_begin_array(struct json *json, const char *key)
{
    yajl_gen_array_open(begin_value(json, key));
}

void json_end_array(struct json *json)
{
    yajl_gen_array_close(json->generator);
}

void json_null(struct json *json, const char *key)
{
    yajl_gen_null(begin_value(json, key));
}

void json_string(struct json *json, const char *key, const char *text)
{
    if (!text) {
        json_null(json, key);
        return;
    }
    begin_value(json, key);
    write_string(json, text);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, value);

    yajl_gen_number(begin_value(json, key), digits, length);
}

void json_uint_or_null(struct json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        json_uint(json, key, value);
    else
        json_null(json, key);
}

void json_int(struct json *json, const char *key, int64_t value)
{
    yajl_gen_integer(begin_value(json, key), value);
}

void json_real(struct json *json, const char *key, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    g_ascii_formatd(digits, sizeof digits, "%.15g", value);
    yajl_gen_number(begin_value(json, key), digits, strlen(digits));
}

void json_bool(struct json *json, const char *key, bool value)
{
    yajl_gen_bool(begin_value(json, key), value);
}
