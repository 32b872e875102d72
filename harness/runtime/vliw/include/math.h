/* The model has no floating point. These let code that mentions it compile, as long as that part is not run. */
#pragma once

#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_SQRT2 1.41421356237309504880
#define HUGE_VAL __builtin_huge_val()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define isnan __builtin_isnan
#define isinf __builtin_isinf

double acos(double), asin(double), atan(double), ceil(double), cos(double), exp(double), fabs(double), floor(double),
    log(double), log10(double), log2(double), round(double), sin(double), sqrt(double), tan(double), trunc(double);
double atan2(double, double), fmax(double, double), fmin(double, double), fmod(double, double), pow(double, double);
double ldexp(double, int), frexp(double, int *);
float ceilf(float), cosf(float), expf(float), fabsf(float), floorf(float), logf(float), sinf(float), sqrtf(float);
float powf(float, float), ldexpf(float, int);
