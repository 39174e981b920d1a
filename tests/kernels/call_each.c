/* call_each
 *
 * Linked to the kernels. Calls each a different number of times, and prints its name and that number. */
#include "tests/kernels/calls.h"

#include <stdio.h>
#include <string.h>

/* At these sizes no kernel changes its path. */
enum { FEWEST_LIMBS = 48, MAX_LIMBS = 52, FEWEST_CALLS = 1000 };

#define DECLARE_ENTRY(name, signature, audience, tuned) MPN_##signature(MPN_PROTOTYPE, __gmpn_##name)
MPN_KERNELS(DECLARE_ENTRY)

#define LIST_ENTRY(name, signature, audience, tuned) {#name, (void (*)(void))__gmpn_##name},
static const struct {
    const char *name;
    void (*entry)(void);
} kernels[] = {MPN_KERNELS(LIST_ENTRY)};

int main(void)
{
    static limb_t r[2 * MAX_LIMBS], u[2 * MAX_LIMBS], v[MAX_LIMBS];

    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        struct call call = {.shape = shape_named(kernels[i].name), .r = r, .u = u, .v = v};

        for (size_t count = 0; count < FEWEST_CALLS + i; count++) {
            call.n = FEWEST_LIMBS + (long)count % (MAX_LIMBS - FEWEST_LIMBS + 1);
            call.m = strchr(call.shape->arguments, 'm') ? call.n : 1;
            call.limb = random_limb();
            set_arguments(&call);
            invoke((any_kernel_t)kernels[i].entry, &call);
        }
        printf("%s %zu\n", kernels[i].name, FEWEST_CALLS + i);
    }
    return 0;
}
