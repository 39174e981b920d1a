#include "cli/symbols/names.h"
#include "cli/symbols/spans.h"
#include "tests/unit/unit.h"

static bool is_named(const char *symbol, const char *expected, const char *expected_variant)
{
    g_autofree char *variant = NULL;
    g_autofree char *name = name_of_symbol(symbol, &variant);
    bool same = g_strcmp0(name, expected) == 0 && g_strcmp0(variant, expected_variant) == 0;

    if (!same)
        printf("%s gave %s [%s]\n", symbol, name, variant ? variant : "");
    return same;
}

static void test_gmp_symbols_get_their_manual_names(void)
{
    CU_ASSERT(is_named("__gmpn_mul", "mpn_mul", NULL));
    CU_ASSERT(is_named("__gmpz_powm", "mpz_powm", NULL));
    CU_ASSERT(is_named("__gmp_randinit_default", "gmp_randinit_default", NULL));
    CU_ASSERT(is_named("__gmp_set_memory_functions", "mp_set_memory_functions", NULL));
    CU_ASSERT(is_named("__gmp_tmp_reentrant_alloc", "__gmp_tmp_reentrant_alloc", NULL));
    CU_ASSERT(is_named("__gmpfr_mul", "__gmpfr_mul", NULL));
}

static void test_kernel_paths_become_variants(void)
{
    CU_ASSERT(is_named("__gmpn_addmul_1.adx", "mpn_addmul_1", "adx"));
    CU_ASSERT(is_named("__gmpn_add_n__x86_64", "mpn_add_n", "x86_64"));
    CU_ASSERT(is_named("__gmpn_com__generic.constprop.0", "mpn_com", "generic"));
    CU_ASSERT(is_named("__gmpn_mul_basecase_zen", "mpn_mul_basecase", "zen"));
    CU_ASSERT(is_named("__gmpn_add_n_x86_64", "mpn_add_n", "x86_64"));
    CU_ASSERT(is_named("__gmpn_lshift_coreisbr", "mpn_lshift", "coreisbr"));
    CU_ASSERT(is_named("__gmpn_add_n_sub_n", "mpn_add_n_sub_n", NULL));
    CU_ASSERT(is_named("split_atom", "split_atom", NULL));
    CU_ASSERT(is_named("dot.avx2", "dot", "avx2"));
}

static void test_clones_take_their_function_s_name(void)
{
    CU_ASSERT(is_named("step.constprop.0.isra.0", "step", NULL));
    CU_ASSERT(is_named("step.part.0.cold", "step", NULL));
    CU_ASSERT(is_named("step.lto_priv.12", "step", NULL));
    CU_ASSERT(is_named("step.llvm.1234567890", "step", NULL));
    CU_ASSERT(is_named("_ZL4stepi.isra.0", "step(int)", NULL));
}

static void test_outlined_regions_stay_apart(void)
{
    CU_ASSERT(is_named("main._omp_fn.1", "main._omp_fn.1", NULL));
    CU_ASSERT(is_named("main._omp_fn.1.cold", "main._omp_fn.1", NULL));
    CU_ASSERT(is_named(".omp_outlined..3", ".omp_outlined..3", NULL));
}

static void test_languages_are_demangled(void)
{
    CU_ASSERT(is_named("_ZNK4math6Matrix3detEv", "math::Matrix::det() const", NULL));
    CU_ASSERT(is_named("__solver_MOD_step", "solver::step", NULL));
    CU_ASSERT(is_named("_ZN3app4main17h0123456789abcdefE", "app::main", NULL));
    CU_ASSERT(is_named("i", "i", NULL));
}

static void test_span_search_agrees_with_a_scan(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) spans = spans_new();
    struct span all[200];
    bool agrees = true;

    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        all[i].start = g_rand_int_range(random, 0, 3000);
        all[i].end = all[i].start + g_rand_int_range(random, 1, i % 20 ? 10 : 200);
        spans_add(spans, all[i].start, all[i].end, &all[i]);
    }
    spans_sort(spans);
    for (uint64_t address = 0; address < 3300; address++) {
        const struct span *best = NULL, *found = spans_find(spans, address);

        for (const struct span *span = all; span < all + G_N_ELEMENTS(all); span++)
            if (span->start <= address && address < span->end && (!best || span->start >= best->start))
                best = span;
        agrees &= best == (found ? found->item : NULL);
    }
    CU_ASSERT(agrees);
}

UNIT_MAIN(UNIT_TEST(test_gmp_symbols_get_their_manual_names), UNIT_TEST(test_kernel_paths_become_variants),
          UNIT_TEST(test_clones_take_their_function_s_name), UNIT_TEST(test_outlined_regions_stay_apart),
          UNIT_TEST(test_languages_are_demangled), UNIT_TEST(test_span_search_agrees_with_a_scan))
