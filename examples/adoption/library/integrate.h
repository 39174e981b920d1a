#ifndef INTEGRATE_H
#define INTEGRATE_H

/* The integral of f from left to right, by Simpson's rule on this many panels. */
double integrate(double (*f)(double), double left, double right, int panel_count);

#endif
