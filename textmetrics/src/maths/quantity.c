#include "maths/quantity.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The largest exact number has about 79,000 digits, which holds 20000!. */
enum { MAX_BITS = 1 << 18, MAX_ROOT_DEGREE = 64 };

/* The error of one step in doubles, with room for libm's. */
#define ROUNDING (2 * DBL_EPSILON)

void tm_calculator_release(tm_calculator *self) {
    while (self->ready > 0)
        mpq_clear(self->stack[--self->ready].exact);
}

tm_quantity *tm_take_quantity(tm_calculator *self) {
    if (self->taken == self->ready)
        mpq_init(self->stack[self->ready++].exact);
    return &self->stack[self->taken++];
}

static size_t limbs(const tm_quantity *x) {
    return mpz_size(mpq_numref(x->exact)) + mpz_size(mpq_denref(x->exact));
}

/* Pays for making an exact result of this many bits, or else makes `x` undefined. */
static bool afford(tm_calculator *self, tm_quantity *x, double bits) {
    if (bits <= MAX_BITS) {
        double words = bits / 64;
        self->budget -= 1 + (long)(words * words / 256 + words);
    }
    if (bits > MAX_BITS || self->budget < 0)
        x->kind = TQ_UNDEFINED;
    return x->kind != TQ_UNDEFINED;
}

static bool is_whole(const tm_quantity *x) {
    return x->kind == TQ_RATIONAL && mpz_cmp_ui(mpq_denref(x->exact), 1) == 0;
}

static bool is_finite(const tm_quantity *x) {
    return x->kind < TQ_INFINITE;
}

/* Not a number where the rational is beyond the range of doubles. */
static double to_double(mpq_srcptr exact) {
    long bits =
        (long)mpz_sizeinbase(mpq_numref(exact), 2) - (long)mpz_sizeinbase(mpq_denref(exact), 2);
    return labs(bits) > 1000 ? NAN : mpq_get_d(exact);
}

/* The whole of a finite quantity as a double. */
static double complex approximate(const tm_quantity *x, double *error) {
    double part = to_double(x->exact);
    bool is_exact = part == 0 || (is_whole(x) && fabs(part) < 0x1p53);
    *error = x->error + (is_exact ? 0 : ROUNDING * (fabs(part) + cabs(x->rest)));
    /* Adding 0 makes a zero positive, since its sign would pick the side of a branch cut. */
    return part + creal(x->rest) + (cimag(x->rest) + 0.0) * I;
}

/* A result that has overflowed, or underflowed to where digits are lost, is undefined. */
static void check_range(tm_quantity *x) {
    double size = cabs(x->rest);
    if (!isfinite(size) || !isfinite(x->error) || size + x->error < 1e-290)
        x->kind = TQ_UNDEFINED;
}

static void set_near(tm_quantity *x, double complex value, double error) {
    mpq_set_ui(x->exact, 0, 1);
    x->kind = TQ_NEAR;
    x->rest = value;
    x->error = error + ROUNDING * cabs(value);
    check_range(x);
}

void tm_set_fraction(tm_quantity *x, long above, unsigned long below) {
    x->kind = TQ_RATIONAL;
    x->rest = 0;
    x->error = 0;
    mpq_set_si(x->exact, above, below);
    if (below > 1)
        mpq_canonicalize(x->exact);
}

void tm_set_irrational(tm_quantity *x, double complex value) {
    set_near(x, value, 0);
    x->kind = TQ_IRRATIONAL;
}

void tm_set_quantity(tm_quantity *x, const tm_quantity *y) {
    x->kind = y->kind;
    x->rest = y->rest;
    x->error = y->error;
    mpq_set(x->exact, y->exact);
}

/* Sets an integer to the digits, passing over a point. */
static void set_digits(mpz_t integer, const char *digits, size_t size) {
    unsigned long part = 0, scale = 1;
    mpz_set_ui(integer, 0);
    for (size_t i = 0; i < size; i++) {
        if (digits[i] != '.') {
            part = part * 10 + (unsigned long)(digits[i] - '0');
            scale *= 10;
        }
        if (scale == 1000000000 || i + 1 == size) {
            mpz_mul_ui(integer, integer, scale);
            mpz_add_ui(integer, integer, part);
            part = 0;
            scale = 1;
        }
    }
}

void tm_set_number(tm_calculator *self, tm_quantity *x, const tm_token *number) {
    tm_text digits = number->text;
    const char *point = memchr(digits.data, '.', digits.size);
    long places = point ? digits.data + digits.size - point - 1 : 0;
    long power = number->amount - places + number->period;
    tm_set_fraction(x, 0, 1);
    if (!afford(self, x, 3.33 * (double)((long)digits.size + labs(power))))
        return;
    mpz_ptr above = mpq_numref(x->exact), below = mpq_denref(x->exact);
    set_digits(above, digits.data, digits.size);
    if (power == 0 && !number->period)
        return;
    mpz_ptr other = mpq_numref(tm_take_quantity(self)->exact);
    if (number->period) { /* 0.1666... is (16 - 1) / 9, over ten */
        set_digits(other, digits.data, digits.size - (size_t)number->period);
        mpz_sub(above, above, other);
        mpz_ui_pow_ui(below, 10, (unsigned long)number->period);
        mpz_sub_ui(below, below, 1);
    }
    mpz_ui_pow_ui(other, 10, (unsigned long)labs(power));
    mpz_mul(power > 0 ? above : below, power > 0 ? above : below, other);
    mpq_canonicalize(x->exact);
    self->taken--;
}

void tm_negate(tm_quantity *x) {
    mpq_neg(x->exact, x->exact);
    x->rest = -x->rest;
}

/* Starts an operation on two finite quantities. A rational leaves the other's kind as it is. */
static bool combine(tm_calculator *self, tm_quantity *x, const tm_quantity *y) {
    if (!is_finite(x) || !is_finite(y))
        x->kind = TQ_UNDEFINED;
    else if (y->kind != TQ_RATIONAL)
        x->kind = x->kind == TQ_RATIONAL ? y->kind : TQ_NEAR;
    return afford(self, x, 64 * (double)(limbs(x) + limbs(y)) - 256);
}

void tm_add(tm_calculator *self, tm_quantity *x, const tm_quantity *y) {
    if (!combine(self, x, y))
        return;
    mpq_add(x->exact, x->exact, y->exact);
    if (y->kind == TQ_RATIONAL)
        return;
    x->rest += y->rest;
    x->error += y->error + ROUNDING * cabs(x->rest);
}

void tm_multiply(tm_calculator *self, tm_quantity *x, const tm_quantity *y) {
    bool x_rational = x->kind == TQ_RATIONAL, y_rational = y->kind == TQ_RATIONAL;
    bool is_zero = (x_rational && !mpq_sgn(x->exact)) || (y_rational && !mpq_sgn(y->exact));
    if (!combine(self, x, y))
        return;
    if (is_zero)
        return tm_set_fraction(x, 0, 1);
    if (!x_rational || !y_rational) {
        double a = to_double(x->exact), b = to_double(y->exact);
        double x_rest = cabs(x->rest), y_rest = cabs(y->rest);
        x->error = x->error * (fabs(b) + y_rest + y->error) + y->error * (fabs(a) + x_rest) +
                   2 * ROUNDING * (x_rest * fabs(b) + y_rest * fabs(a) + x_rest * y_rest);
        x->rest = a * y->rest + b * x->rest + x->rest * y->rest;
        check_range(x);
    }
    mpq_mul(x->exact, x->exact, y->exact);
}

void tm_invert(tm_quantity *x) {
    tm_quantity_kind kind = x->kind;
    if (kind == TQ_RATIONAL && mpq_sgn(x->exact))
        return mpq_inv(x->exact, x->exact);
    double error = 0;
    double complex value = is_finite(x) ? approximate(x, &error) : 0;
    double size = cabs(value);
    x->kind = TQ_UNDEFINED;
    if (size > 2 * error)
        set_near(x, 1 / value, error / size / (size - error));
    if (x->kind == TQ_NEAR)
        x->kind = kind;
}

static void raise_to_integer(tm_calculator *self, tm_quantity *x, const mpz_t exponent) {
    mpz_ptr above = mpq_numref(x->exact), below = mpq_denref(x->exact);
    if (mpz_sgn(exponent) < 0)
        tm_invert(x);
    if (is_whole(x) && mpz_cmpabs_ui(above, 1) <= 0 && mpz_sgn(exponent)) {
        if (mpz_even_p(exponent))
            mpz_abs(above, above);
        return;
    }
    double bits = (double)(mpz_sizeinbase(above, 2) + mpz_sizeinbase(below, 2) - 1);
    unsigned long times = mpz_get_ui(exponent);
    if (!afford(self, x, mpz_sizeinbase(exponent, 2) > 20 ? INFINITY : bits * (double)times))
        return;
    if (x->kind == TQ_RATIONAL) {
        mpz_pow_ui(above, above, times);
        mpz_pow_ui(below, below, times);
        return;
    }
    tm_quantity *square = tm_take_quantity(self);
    tm_set_quantity(square, x);
    for (tm_set_fraction(x, 1, 1); times; times >>= 1) {
        if (times & 1)
            tm_multiply(self, x, square);
        if (times > 1) {
            tm_set_quantity(tm_take_quantity(self), square);
            tm_multiply(self, square, square + 1);
            self->taken--;
        }
    }
    self->taken--;
}

/* Takes a real root of a rational, if the root is rational too. */
static bool take_exact_root(tm_calculator *self, tm_quantity *x, unsigned long degree) {
    mpq_ptr root = tm_take_quantity(self)->exact;
    bool exact = afford(self, x, 64 * (double)limbs(x) - 128) &&
                 mpz_root(mpq_numref(root), mpq_numref(x->exact), degree) &&
                 mpz_root(mpq_denref(root), mpq_denref(x->exact), degree);
    if (exact)
        mpq_swap(x->exact, root);
    self->taken--;
    return exact;
}

void tm_raise(tm_calculator *self, tm_quantity *x, const tm_quantity *exponent) {
    if (!is_finite(x) || !is_finite(exponent)) {
        x->kind = TQ_UNDEFINED;
        return;
    }
    if (is_whole(exponent))
        return raise_to_integer(self, x, mpq_numref(exponent->exact));
    double error, power_error;
    double complex base = approximate(x, &error), power = approximate(exponent, &power_error);
    mpz_srcptr above = mpq_numref(exponent->exact), below = mpq_denref(exponent->exact);
    bool is_root = exponent->kind == TQ_RATIONAL && mpz_cmp_ui(below, MAX_ROOT_DEGREE) <= 0;
    bool is_rational = x->kind == TQ_RATIONAL;
    bool is_negative = is_rational ? mpq_sgn(x->exact) < 0 : creal(base) < 0 && cimag(base) == 0;
    /* The cube root of -8 is -2, and not its principal value. */
    bool is_real = !is_negative || (is_root && mpz_odd_p(below));
    self->left_the_reals |= !is_real;
    if (is_root && is_real && is_rational && take_exact_root(self, x, mpz_get_ui(below)))
        return raise_to_integer(self, x, above);
    if (x->kind == TQ_UNDEFINED || (is_rational && !mpq_sgn(x->exact) && creal(power) > 0))
        return;

    double complex logarithm = clog(is_negative && is_real ? -base : base);
    double complex value = cexp(power * logarithm);
    double drift = cabs(power) * (error / cabs(base) + ROUNDING * cabs(logarithm)) +
                   cabs(logarithm) * power_error;
    bool flips = is_negative && is_real && mpz_odd_p(above);
    set_near(x, flips ? -value : value, drift * cabs(value));
    if (x->kind == TQ_NEAR && is_root && is_rational)
        x->kind = TQ_IRRATIONAL;
}

void tm_factorial(tm_calculator *self, tm_quantity *x, unsigned step) {
    mpz_ptr n = mpq_numref(x->exact);
    double size = is_whole(x) && mpz_sgn(n) >= 0 ? to_double(x->exact) : NAN;
    if (afford(self, x, isnan(size) ? INFINITY : size * log2(size / M_E + 1)))
        mpz_mfac_uiui(n, mpz_get_ui(n), step);
}

void tm_binomial(tm_calculator *self, tm_quantity *x, const tm_quantity *chosen) {
    mpz_ptr n = mpq_numref(x->exact);
    double size = is_whole(x) && is_whole(chosen) ? to_double(chosen->exact) : NAN;
    if (!afford(self, x, isnan(size) ? INFINITY : fmax(size, 0) * (double)mpz_sizeinbase(n, 2)))
        return;
    if (size < 0)
        mpz_set_ui(n, 0);
    else
        mpz_bin_ui(n, n, (unsigned long)size);
}

static double complex function_value(tm_function function, double complex z) {
    static double complex (*const direct[])(double complex) = {
        [TM_SIN] = csin,     [TM_COS] = ccos,   [TM_TAN] = ctan,     [TM_COT] = ctan,
        [TM_SEC] = ccos,     [TM_CSC] = csin,   [TM_ARCSIN] = casin, [TM_ARCCOS] = cacos,
        [TM_ARCTAN] = catan, [TM_SINH] = csinh, [TM_COSH] = ccosh,   [TM_TANH] = ctanh,
        [TM_EXP] = cexp,     [TM_LN] = clog};
    if (function == TM_ABS)
        return cabs(z);
    return function >= TM_COT && function <= TM_CSC ? 1 / direct[function](z) : direct[function](z);
}

/* A value that is an integer within its error is that integer, as log 8 / log 2 is. */
static void round_quantity(tm_quantity *x, bool up) {
    mpz_ptr above = mpq_numref(x->exact), below = mpq_denref(x->exact);
    if (x->kind == TQ_RATIONAL) {
        (up ? mpz_cdiv_q : mpz_fdiv_q)(above, above, below);
        mpz_set_ui(below, 1);
        return;
    }
    double error;
    double complex value = approximate(x, &error);
    double real = creal(value), whole = up ? ceil(real) : floor(real);
    if (!(error < 1e-4 && fabs(cimag(value)) <= error))
        x->kind = TQ_UNDEFINED;
    else
        tm_set_fraction(x, (long)(fabs(real - round(real)) <= error ? round(real) : whole), 1);
}

void tm_apply(tm_calculator *self, tm_quantity *x, tm_function function) {
    if (!afford(self, x, is_finite(x) ? 64 * (double)limbs(x) - 128 : INFINITY))
        return;
    if (function == TM_ROUND_DOWN || function == TM_ROUND_UP)
        return round_quantity(x, function == TM_ROUND_UP);
    if (function == TM_ABS && x->kind == TQ_RATIONAL)
        return mpq_abs(x->exact, x->exact);
    double error;
    double complex z = approximate(x, &error), value = function_value(function, z);
    if (z == 0 && error == 0 && (value == 0 || value == 1))
        return tm_set_fraction(x, value == 1, 1);
    self->left_the_reals |= cimag(z) == 0 && cimag(value) != 0;
    /* The argument's error is carried through by trying it, on either side. */
    double drift = fmax(cabs(function_value(function, z + error) - value),
                        cabs(function_value(function, z - error) - value));
    set_near(x, value, function == TM_ABS ? error : drift + ROUNDING * cabs(value));
}

/* Whether a value this close to the rational could hardly be so by chance. */
static bool is_simple(const tm_quantity *rational, double error) {
    mpz_srcptr below = mpq_denref(rational->exact);
    return mpz_sizeinbase(below, 2) < 64 && error * pow(mpz_get_d(below), 2) < 1e-5;
}

tm_order tm_order_of(tm_calculator *self, const tm_quantity *x, const tm_quantity *y,
                     bool samples) {
    if (x->kind == TQ_UNDEFINED || y->kind == TQ_UNDEFINED)
        return TQ_UNKNOWN;
    if (!is_finite(x) || !is_finite(y) || (x->kind == TQ_RATIONAL && y->kind == TQ_RATIONAL)) {
        int order = is_finite(x) && is_finite(y) ? mpq_cmp(x->exact, y->exact)
                                                 : (is_finite(x) ? 0 : mpq_sgn(x->exact)) -
                                                       (is_finite(y) ? 0 : mpq_sgn(y->exact));
        return (order > 0) - (order < 0);
    }
    tm_quantity *difference = tm_take_quantity(self);
    tm_set_quantity(difference, y);
    tm_negate(difference);
    tm_add(self, difference, x);
    self->taken--;
    double error = NAN, ignored;
    double complex gap = is_finite(difference) ? approximate(difference, &error) : 0;
    if (isnan(error))
        return TQ_UNKNOWN;
    if (cabs(gap) > error)
        return fabs(cimag(gap)) > error ? TQ_APART : creal(gap) > 0 ? TQ_MORE : TQ_LESS;
    if (difference->kind == TQ_IRRATIONAL)
        return TQ_APART;
    const tm_quantity *rational = x->kind == TQ_RATIONAL ? x : y->kind == TQ_RATIONAL ? y : NULL;
    if (rational && !samples)
        return is_simple(rational, error) ? TQ_SAME : TQ_UNKNOWN;
    double size = cabs(approximate(x, &ignored));
    return error <= 1e-10 * size || (size <= error && error < 1e-12) ? TQ_SAME : TQ_UNKNOWN;
}
