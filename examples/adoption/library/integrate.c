#include "integrate.h"

static double simpson(double (*f)(double), double left, double right)
{
    return (right - left) * (f(left) + 4 * f((left + right) / 2) + f(right)) / 6;
}

double integrate(double (*f)(double), double left, double right, int panel_count)
{
    double width = (right - left) / panel_count, sum = 0;

    for (int panel = 0; panel < panel_count; panel++)
        sum += simpson(f, left + panel * width, left + (panel + 1) * width);
    return sum;
}
