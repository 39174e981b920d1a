/* Writes JSON as it goes, in constant memory. key names a member of an object; it is NULL for an element of
 * an array and for the document itself. Write errors stay in the stream, for ferror. */
#ifndef CLI_UTIL_JSON_H
#define CLI_UTIL_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json;

struct json *json_open(FILE *stream);

/* Ends the line and frees json. The stream stays open. */
void json_close(struct json *json);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* NULL gives null. Invalid UTF-8 becomes U+FFFD. */
void json_string(struct json *json, const char *key, const char *text);

void json_uint(struct json *json, const char *key, uint64_t value);
void json_uint_or_null(struct json *json, const char *key, bool known, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);

/* Infinities and NaN give null. */
void json_real(struct json *json, const char *key, double value);

void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif
