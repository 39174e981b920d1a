/* call_each
 *
 * Linked to the kernels. Calls each a different number of times, and prints its name and that number. */
#include "tests/kernels/calls.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LIMBS = 20, FEWEST_CALLS = 1000 };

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
        struct call call = {.shape = shapes, .m = 1, .r = r, .u = u, .v = v};

        while (strcmp(call.shape->name, kernels[i].name) != 0)
            call.shape++;
        for (size_t count = 0; count < FEWEST_CALLS + i; count++) {
            call.n = 1 + (long)count % MAX_LIMBS;
            call.limb = random_limb();
            set_arguments(&call);
            invoke((any_kernel_t)kernels[i].entry, &call);
        }
        printf("%s %zu\n", kernels[i].name, FEWEST_CALLS + i);
    }
    return 0;
}
