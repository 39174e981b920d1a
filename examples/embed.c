/* A program that ships with the tracer inside, switched off, and profiles one request on demand:
 *
 *     cc -O2 -g -finstrument-functions embed.c -ltrace -o embed
 *     ./embed slow-request.data
 *     limbtrace report --tree slow-request.data */
#include <limbtrace.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

LIMBTRACE_START_PAUSED;

static bool is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return true;
}

static void serve_request(unsigned limit)
{
    unsigned count = 0;

    for (unsigned number = 2; number <= limit; number++)
        count += is_prime(number);
    printf("%u primes up to %u\n", count, limit);
}

/* Returns 0 or an errno value. The request is served either way. */
static int serve_and_profile(unsigned limit, const char *profile)
{
    int error = limbtrace_start();

    serve_request(limit);
    if (!error)
        error = limbtrace_stop();
    if (!error)
        error = limbtrace_save(profile);
    return error;
}

int main(int argc, char **argv)
{
    const char *profile = argc > 1 ? argv[1] : "slow-request.data";

    serve_request(1000);

    int error = serve_and_profile(200000, profile);

    serve_request(1000);
    if (error)
        fprintf(stderr, "embed: cannot profile into %s: %s\n", profile, strerror(error));
    return error != 0;
}
