#include "cli/pgo/source/tokens.h"

#include <glib.h>
#include <string.h>

enum { RAW_DELIMITER_MAX = 16 };

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || (character & 0x80);
}

/* The length of a backslash and the line end that it hides, or 0. */
static size_t splice_length(const char *at)
{
    if (at[0] != '\\')
        return 0;
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static void advance_to(struct scanner *scanner, const char *end)
{
    for (; scanner->at < end; scanner->at++)
        scanner->line += *scanner->at == '\n';
}

static const char *past(const char *from, const char *closer)
{
    const char *found = strstr(from, closer);

    return found ? found + strlen(closer) : strchr(from, '\0');
}

static const char *line_comment_end(const char *at)
{
    while (*at && *at != '\n')
        at += splice_length(at) ?: 1;
    return at;
}

static void skip_blanks(struct scanner *scanner)
{
    for (const char *at = scanner->at;; at = scanner->at) {
        if (g_ascii_isspace(*at) || *at == '\v') {
            scanner->inside_line &= *at != '\n';
            advance_to(scanner, at + 1);
        } else if (at[0] == '/' && at[1] == '*') {
            advance_to(scanner, past(at + 2, "*/"));
        } else if (at[0] == '/' && at[1] == '/') {
            advance_to(scanner, line_comment_end(at));
        } else if (splice_length(at)) {
            advance_to(scanner, at + splice_length(at));
        } else {
            return;
        }
    }
}

static const char *quoted_end(const char *at)
{
    const char quote = *at++;

    while (*at && *at != quote && *at != '\n')
        at += splice_length(at) ?: at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

/* at is the quote in R"delimiter(text)delimiter". */
static const char *raw_string_end(const char *at)
{
    int length = (int)strcspn(at + 1, "()\\\" \n");
    char closer[RAW_DELIMITER_MAX + 3];

    if (length > RAW_DELIMITER_MAX || at[1 + length] != '(')
        return quoted_end(at);
    g_snprintf(closer, sizeof closer, ")%.*s\"", length, at + 1);
    return past(at + 1 + length, closer);
}

static const char *token_end(const char *start)
{
    const bool is_number = g_ascii_isdigit(*start);
    const char *at = start;

    if (*at == '"' || *at == '\'')
        return quoted_end(at);
    while (is_name_character(*at) || (is_number && *at == '\'' && is_name_character(at[1])))
        at++;
    if (at == start)
        return at + 1;
    return *at == '"' && at[-1] == 'R' && at - start <= 3 ? raw_string_end(at) : at;
}

bool scanner_next(struct scanner *scanner, struct token *token)
{
    skip_blanks(scanner);
    if (!*scanner->at)
        return false;

    const char *end = token_end(scanner->at);

    *token = (struct token){scanner->at, end - scanner->at, scanner->line, !scanner->inside_line};
    scanner->inside_line = true;
    advance_to(scanner, end);
    return true;
}

bool token_is(const struct token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool token_is_name(const struct token *token)
{
    return is_name_character(*token->text) && !g_ascii_isdigit(*token->text);
}
