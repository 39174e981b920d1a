#include "cli/report/algorithms.h"

#include "cli/util/text.h"

/* The first match counts. */
static const struct algorithm algorithms[] = {
    {"mpn_mul_basecase", "multiply", "basecase", true},
    {"mpn_toom[0-9]*_mul", "multiply", "Toom", true},
    {"mpn_sqr_basecase", "square", "basecase", true},
    {"mpn_toom[0-9]*_sqr", "square", "Toom", true},
    {"mpn_nussbaumer_mul", "multiply", "FFT", false},
    {"mpn_mul_fft_full", "multiply", "FFT", false},
    {"mpn_mul_fft", "multiply modulo", "FFT", false},
    {"mpn_mullo_basecase", "low product", "basecase", true},
    {"mpn_sqrlo_basecase", "low product", "basecase", true},
    {"mpn_sbpi1_*", "divide", "basecase", false},
    {"mpn_dcpi1_*", "divide", "divide and conquer", false},
    {"mpn_mu_*div*_[qr]", "divide", "Newton", false},
    {"mpn_mu_*div_qr", "divide", "Newton", false},
    {"mpn_redc_[12]", "reduce", "basecase", true},
    {"mpn_redc_n", "reduce", "divide and conquer", true},
    {"mpn_mul", NULL, NULL, true},
    {"mpn_mul_n", NULL, NULL, true},
    {"mpn_mullo_n", NULL, NULL, true},
    {"mpn_sqr", NULL, NULL, true},
    {"mpn_sqrlo", NULL, NULL, true},
};

/* Our IFMA bodies multiply digit by digit, whichever of GMP's functions they stand in for. */
static const struct algorithm ifma_algorithms[] = {
    {"mpn_mul", "multiply", "basecase", true},        {"mpn_mul_n", "multiply", "basecase", true},
    {"mpn_toom22_mul", "multiply", "basecase", true}, {"mpn_sqr", "square", "basecase", true},
    {"mpn_toom2_sqr", "square", "basecase", true},
};

static const struct algorithm *first_match(const struct algorithm *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_matches(table[i].pattern, name))
            return &table[i];
    return NULL;
}

const struct algorithm *algorithm_of(const char *function_name, const char *variant)
{
    const struct algorithm *taken_over =
        g_strcmp0(variant, "ifma") == 0
            ? first_match(ifma_algorithms, G_N_ELEMENTS(ifma_algorithms), function_name)
            : NULL;

    return taken_over ? taken_over : first_match(algorithms, G_N_ELEMENTS(algorithms), function_name);
}
