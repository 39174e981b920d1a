#include "integrate.h"

#include <stdio.h>

static double curve(double x)
{
    return 4 / (1 + x * x);
}

int main(void)
{
    printf("%.10f\n", integrate(curve, 0, 1, 1000));
    return 0;
}
