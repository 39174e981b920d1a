#include "cli/pgo/source/constants.h"

#include "cli/pgo/source/source.h"

#include <xxhash.h>

struct constant {
    uint64_t name, value; /* hashes */
};

struct constants {
    GHashTable *known;         /* struct constant, by name */
    unsigned body_depth;       /* braces open in a function or an aggregate's initialiser */
    unsigned bracket_depth;    /* parentheses and brackets open in this declaration */
    bool has_parameters;       /* this declaration's next brace opens a body */
    bool defines_constants;    /* it has said const or constexpr */
    bool says_enum, in_enum;   /* it has said enum; its braces are open */
    uint64_t previous_name;    /* 0 unless the last token was a name */
    struct constant gathering; /* its name is 0 outside an initialiser */
};

struct constants *constants_new(void)
{
    struct constants *constants = g_new0(struct constants, 1);

    constants->known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return constants;
}

void constants_free(struct constants *constants)
{
    g_hash_table_unref(constants->known);
    g_free(constants);
}

static void end_initialiser(struct constants *constants)
{
    if (constants->gathering.name)
        g_hash_table_add(constants->known, g_memdup2(&constants->gathering, sizeof constants->gathering));
    constants->gathering = (struct constant){0};
}

static void end_declaration(struct constants *constants)
{
    end_initialiser(constants);
    constants->has_parameters = constants->defines_constants = constants->says_enum = constants->in_enum =
        false;
}

static void open_brace(struct constants *constants)
{
    bool is_enum = constants->says_enum && !constants->has_parameters;

    constants->body_depth = constants->has_parameters || constants->gathering.name;
    end_declaration(constants);
    constants->in_enum = is_enum;
}

static void follow_declaration(struct constants *constants, const struct token *token)
{
    switch (*token->text) {
    case '{':
        open_brace(constants);
        break;
    case '}':
    case ';':
        end_declaration(constants);
        break;
    case ',':
        end_initialiser(constants);
        break;
    case '=':
        if (!constants->gathering.name && (constants->in_enum || constants->defines_constants))
            constants->gathering.name = constants->previous_name;
        break;
    default:
        constants->says_enum |= token_is(token, "enum");
        constants->defines_constants |= token_is(token, "const") || token_is(token, "constexpr");
    }
}

static void follow(struct constants *constants, const struct token *token)
{
    const char first = *token->text;

    if (constants->body_depth > 0) {
        constants->body_depth += (first == '{') - (first == '}');
    } else if (first == '(' || first == '[') {
        constants->bracket_depth++;
        constants->has_parameters |= first == '(';
    } else if (constants->bracket_depth > 0) {
        constants->bracket_depth -= first == ')' || first == ']';
    } else {
        follow_declaration(constants, token);
    }
}

uint64_t constants_hash_token(struct constants *constants, const struct token *token)
{
    const uint64_t spelling = XXH3_64bits(token->text, token->length);
    const bool is_name = token_is_name(token);
    const struct constant *constant = is_name ? g_hash_table_lookup(constants->known, &spelling) : NULL;
    const uint64_t hash = constant ? hash_append(spelling, constant->value) : spelling;

    follow(constants, token);
    if (constants->gathering.name)
        constants->gathering.value = hash_append(constants->gathering.value, hash);
    constants->previous_name = is_name ? spelling : 0;
    return hash;
}
