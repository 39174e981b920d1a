/* limbtrace pgo status */
#include "cli/commands/pgo.h"
#include "cli/pgo/status.h"
#include "cli/symbols/names.h"
#include "cli/util/error.h"
#include "cli/util/table.h"
#include "cli/util/text.h"

#include <argp.h>
#include <math.h>
#include <string.h>

enum { OPTION_FAIL_BELOW = 256, OPTION_FORMAT, OPTION_ALL, DEFAULT_ROWS = 10 };

struct arguments {
    const char *profile, *directory;
    double least_percent;
    bool json, all;
};

struct summary {
    double weight, kept_weight;
    unsigned functions[FIT_UNCHANGED + 1];
};

static const char *const grade_names[] = {
    [FIT_GONE] = "gone", [FIT_DROPPED] = "dropped", [FIT_PARTLY] = "changed", [FIT_UNCHANGED] = "unchanged"};

static double parse_percent(const char *text, struct argp_state *state)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);

    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        argp_error(state, "--fail-below takes a percentage from 0 to 100, not '%s'", text);
    return percent;
}

static error_t parse_argument(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;

    switch (key) {
    case OPTION_FAIL_BELOW:
        arguments->least_percent = parse_percent(argument, state);
        return 0;
    case OPTION_FORMAT:
        arguments->json = strcmp(argument, "json") == 0;
        if (!arguments->json && strcmp(argument, "text") != 0)
            argp_error(state, "unknown format '%s'; choose text or json", argument);
        return 0;
    case OPTION_ALL:
        arguments->all = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num >= 2)
            return ARGP_ERR_UNKNOWN;
        *(state->arg_num == 0 ? &arguments->profile : &arguments->directory) = argument;
        return 0;
    case ARGP_KEY_END:
        if (!arguments->directory)
            argp_error(state, "name a profile and the directory of a training build");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct summary summarise(const GArray *standings)
{
    struct summary summary = {0};

    for (unsigned i = 0; i < standings->len; i++) {
        const struct standing *standing = &g_array_index(standings, struct standing, i);

        summary.weight += standing->weight;
        summary.kept_weight += standing->kept_weight;
        summary.functions[standing->grade]++;
    }
    return summary;
}

static double fit_percent(const struct summary *summary)
{
    return summary->weight > 0 ? 100 * (summary->kept_weight / summary->weight) : 0;
}

/* Rounded down, so that only a whole fit shows as 100. */
static double shown_percent(const struct summary *summary)
{
    return floor(10 * fit_percent(summary)) / 10;
}

static struct table *stale_functions(const GArray *standings, double weight, size_t most_rows)
{
    static const struct column columns[] = {
        {"lost_percent", "Lost", UNIT_PERCENT, 0},
        {"weight_percent", "Weight", UNIT_PERCENT, 0},
        {"state", "State", UNIT_TEXT, 0},
        {"name", "Function", UNIT_TEXT, 0},
        {"symbol", NULL, UNIT_TEXT, 0},
    };
    struct table *table = table_new(columns, G_N_ELEMENTS(columns));

    for (unsigned i = 0; i < standings->len && table->row_count < most_rows; i++) {
        const struct standing *standing = &g_array_index(standings, struct standing, i);

        if (standing->grade == FIT_UNCHANGED)
            continue;

        g_autofree char *variant = NULL, *name = name_of_symbol(standing->symbol, &variant);

        TABLE_ROW(table, cell_real(100 * (standing->weight - standing->kept_weight) / weight),
                  cell_real(100 * standing->weight / weight), cell_text(grade_names[standing->grade]),
                  cell_text(name), cell_text(standing->symbol));
    }
    return table;
}

static void print_json(const GArray *standings, const struct summary *summary)
{
    g_autoptr(Table) table = stale_functions(standings, summary->weight, SIZE_MAX);
    struct json *json = json_open(stdout);

    json_begin_object(json, NULL);
    json_uint(json, "format", 1);
    json_real(json, "fit_percent", fit_percent(summary));
    json_begin_object(json, "functions");
    for (int grade = FIT_UNCHANGED; grade >= FIT_GONE; grade--)
        json_uint(json, grade_names[grade], summary->functions[grade]);
    json_end_object(json);
    table_write_json(table, json, "stale");
    json_end_object(json);
    json_close(json);
}

static void print_text(const GArray *standings, const struct summary *summary, bool all)
{
    const struct terminal terminal = terminal_of(stdout);
    g_autoptr(Table) table = stale_functions(standings, summary->weight, all ? SIZE_MAX : DEFAULT_ROWS);
    const size_t hidden = standings->len - summary->functions[FIT_UNCHANGED] - table->row_count;

    printf("%.1f%% of the profile's weight still applies.\n", shown_percent(summary));
    printf("Of %u function%s that ran:", standings->len, text_plural(standings->len));
    for (int grade = FIT_UNCHANGED; grade >= FIT_GONE; grade--)
        printf(" %u %s%s", summary->functions[grade], grade_names[grade], grade == FIT_GONE ? ".\n" : ",");
    if (table->row_count > 0) {
        putchar('\n');
        table_write_text(table, &terminal);
    }
    if (hidden > 0)
        printf("\n--all shows %zu more.\n", hidden);
}

static int report(const struct arguments *arguments, const GArray *standings)
{
    const struct summary summary = summarise(standings);

    if (arguments->json)
        print_json(standings, &summary);
    else
        print_text(standings, &summary, arguments->all);
    if (fit_percent(&summary) >= arguments->least_percent)
        return STATUS_SUCCESS;
    fflush(stdout);
    complain("only %.1f%% of %s still applies, which is below %g%%\n  Train again and save a new profile.",
             shown_percent(&summary), arguments->profile, arguments->least_percent);
    return STATUS_GATE_FAILED;
}

int pgo_status_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"fail-below", OPTION_FAIL_BELOW, "PERCENT", 0, "End with status 3 if less than this still applies",
         0},
        {"format", OPTION_FORMAT, "FORMAT", 0, "text (the default) or json", 0},
        {"all", OPTION_ALL, NULL, 0, "List every stale function, not only the ten that lost most", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_argument,
        .args_doc = "FILE DIRECTORY",
        .doc = "Say how much of the profile in FILE still fits, and which functions went stale.\v"
               "DIRECTORY holds a build of today's source by 'limbtrace pgo train'. The program need not "
               "have run.",
    };
    struct arguments arguments = {0};
    g_autoptr(GError) error = NULL;

    argp_parse(&parser, argc, argv, 0, NULL, &arguments);

    g_autoptr(Portable) profile = portable_load(arguments.profile, &error);
    g_autoptr(GArray) standings = profile ? status_measure(profile, arguments.directory, &error) : NULL;

    return standings ? report(&arguments, standings) : report_failure(error);
}
