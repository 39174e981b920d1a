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

const struct algorithm *algorithm_of(const char *function_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++)
        if (text_matches(algorithms[i].pattern, function_name))
            return &algorithms[i];
    return NULL;
}
