#include "cli/util/abbreviate.h"
#include "cli/util/table.h"
#include "cli/util/text.h"
#include "cli/util/units.h"
#include "tests/unit/unit.h"

static bool is(char *actual, const char *expected)
{
    bool same = strcmp(actual, expected) == 0;

    if (!same)
        printf("got \"%s\"\n", actual);
    g_free(actual);
    return same;
}

static char *as_csv(const char *text)
{
    char *written;
    size_t bytes;
    FILE *stream = open_memstream(&written, &bytes);

    text_write_csv(stream, text);
    fclose(stream);
    return written;
}

static void test_times_keep_three_digits_across_units(void)
{
    CU_ASSERT_STRING_EQUAL(format_ns(999).text, "999 ns");
    CU_ASSERT_STRING_EQUAL(format_ns(1000).text, "1.00 us");
    CU_ASSERT_STRING_EQUAL(format_ns(9996).text, "10.0 us");
    CU_ASSERT_STRING_EQUAL(format_ns(999499).text, "999 us");
    CU_ASSERT_STRING_EQUAL(format_ns(999500).text, "1.00 ms");
    CU_ASSERT_STRING_EQUAL(format_ns(UINT64_C(7200000000000)).text, "7200 s");
    CU_ASSERT_STRING_EQUAL(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    CU_ASSERT_STRING_EQUAL(format_count(1000001).text, "1,000,001");
    CU_ASSERT_STRING_EQUAL(format_bytes(1536).text, "1.5 KiB");
}

static void test_names_cannot_steer_a_terminal(void)
{
    CU_ASSERT(is(text_for_terminal("a\033[2J\n\xc2\x9b\xff\xc3\xa9"), "a?[2J??\xef\xbf\xbd\xc3\xa9"));
}

static void test_names_cannot_run_in_a_spreadsheet(void)
{
    CU_ASSERT(is(as_csv("plain"), "plain"));
    CU_ASSERT(is(as_csv("=1+1"), "'=1+1"));
    CU_ASSERT(is(as_csv(" @a,\"b\""), "\"' @a,\"\"b\"\"\""));
}

static void test_shortened_text_fits_and_stays_valid(void)
{
    const char *text = "wide \xe6\x95\xb0\xe5\xad\xa6 and e\xcc\x81 combined \xe6\x95\xb0\xe5\xad\xa6";

    CU_ASSERT_EQUAL(text_width(text), 29);
    for (size_t width = 3; width < 32; width++) {
        g_autofree char *shorter = text_shorten(text, width);

        CU_ASSERT(g_utf8_validate(shorter, -1, NULL) && text_width(shorter) <= width);
        CU_ASSERT_EQUAL(strcmp(shorter, text) == 0, width >= 29);
    }
}

static void test_abbreviation_gives_up_the_least_useful_parts_first(void)
{
    const char *name = "std::map<int, std::pair<int, int> >::at(int const&) const";
    const char *path = "leaf < caller < middle < outer < main";

    CU_ASSERT(is(abbreviate(name, 60), name));
    CU_ASSERT(is(abbreviate(name, 40), "std::map<...>::at(int const&) const"));
    CU_ASSERT(is(abbreviate(name, 30), "std::map::at"));
    CU_ASSERT(is(abbreviate(name, 10), "...::at"));
    CU_ASSERT(is(abbreviate("f<long, long>(Number const&) < g(Number const&) < main", 24), "f < g < main"));
    CU_ASSERT(is(abbreviate("bool operator< <int>(Number const&, Number const&)", 20), "operator<"));
    CU_ASSERT(is(abbreviate(path, 30), "leaf < caller < ... < main"));
    CU_ASSERT(is(abbreviate(path, 20), "leaf < caller < ..."));
    for (size_t width = 3; width < 60; width++) {
        g_autofree char *short_name = abbreviate(name, width), *short_path = abbreviate(path, width);

        CU_ASSERT(text_width(short_name) <= width && text_width(short_path) <= width);
    }
}

static void test_bare_names_keep_only_scopes(void)
{
    CU_ASSERT(
        is(bare_name("unsigned long num::twice<std::pair<int, int> >(void (*)(int)) const"), "num::twice"));
    CU_ASSERT(is(bare_name("(anonymous namespace)::step(int)"), "(anonymous namespace)::step"));
    CU_ASSERT(is(bare_name("Big::operator()(int)"), "Big::operator()"));
    CU_ASSERT(is(bare_name("Big::operator unsigned long() const"), "Big::operator unsigned long"));
    CU_ASSERT(is(bare_name("mpn_mul"), "mpn_mul"));
}

static char *laid_out(size_t width)
{
    static const struct column columns[] = {{NULL, "Calls", UNIT_COUNT, 0},
                                            {NULL, "Empty", UNIT_NS, 0},
                                            {NULL, "Spare", UNIT_NS, 1},
                                            {NULL, "Name", UNIT_TEXT, 0}};
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    char *written;
    size_t bytes;
    struct terminal terminal = {.stream = open_memstream(&written, &bytes), .width = width};

    TABLE_ROW(table, cell_number(1234567), cell_null(), cell_number(5),
              cell_text("a_rather_long_function_name"));
    table_write_text(table, &terminal);
    fclose(terminal.stream);
    return written;
}

static void test_narrow_tables_lose_spare_columns_before_text(void)
{
    CU_ASSERT(is(laid_out(0), "    Calls  Spare  Name\n1,234,567   5 ns  a_rather_long_function_name\n"));
    CU_ASSERT(is(laid_out(40), "    Calls  Name\n1,234,567  a_rather_long_function_name\n"));
    CU_ASSERT(is(laid_out(26), "    Calls  Name\n1,234,567  a_rather...name\n"));
}

UNIT_MAIN(UNIT_TEST(test_times_keep_three_digits_across_units), UNIT_TEST(test_names_cannot_steer_a_terminal),
          UNIT_TEST(test_names_cannot_run_in_a_spreadsheet),
          UNIT_TEST(test_shortened_text_fits_and_stays_valid),
          UNIT_TEST(test_abbreviation_gives_up_the_least_useful_parts_first),
          UNIT_TEST(test_bare_names_keep_only_scopes),
          UNIT_TEST(test_narrow_tables_lose_spare_columns_before_text))
