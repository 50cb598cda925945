#include "ripen/fermat.h"

#include "ripen/fermat_kernel.h"

enum { MAX_WORDS = FERMAT_MAX_DIGITS * FERMAT_MAX_LANES };

size_t fermat_lanes(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512ifma"))
        return fermat_ifma.lanes;
    if (__builtin_cpu_supports("avx2"))
        return fermat_avx2.lanes;
#endif
    return 1;
}

static const struct fermat_kernel *kernel_with(size_t lanes)
{
    if (lanes == 1)
        return NULL;
#ifdef __x86_64__
    return lanes == fermat_ifma.lanes ? &fermat_ifma : &fermat_avx2;
#else
    return NULL;
#endif
}

static void put_digits(const struct fermat_kernel *kernel, uint64_t *lane, const mpz_t number)
{
    uint64_t digits[FERMAT_MAX_DIGITS] = {0};
    mpz_export(digits, NULL, -1, sizeof *digits, 0, 64 - kernel->digit_bits, number);
    for (size_t i = 0; i < kernel->digits; i++)
        lane[i * kernel->lanes] = digits[i];
}

static void get_digits(const struct fermat_kernel *kernel, mpz_t number, const uint64_t *lane)
{
    uint64_t digits[FERMAT_MAX_DIGITS];
    for (size_t i = 0; i < kernel->digits; i++)
        digits[i] = lane[i * kernel->lanes];
    mpz_import(number, kernel->digits, -1, sizeof *digits, 0, 64 - kernel->digit_bits, digits);
}

void fermat_test(size_t lanes, mpz_t numbers[], bool composite[])
{
    const struct fermat_kernel *kernel = kernel_with(lanes);
    if (!kernel) {
        composite[0] = false;
        return;
    }
    uint64_t n[MAX_WORDS], x[MAX_WORDS], inverses[FERMAT_MAX_LANES];
    mpz_t radix, one, two, value;
    mpz_inits(radix, one, two, value, NULL);
    mpz_setbit(radix, kernel->digit_bits);
    /* In Montgomery's form. */
    mpz_setbit(one, kernel->digits * kernel->digit_bits);
    mpz_mul_2exp(two, one, 1);
    for (size_t lane = 0; lane < lanes; lane++) {
        mpz_mod(value, one, numbers[lane]);
        put_digits(kernel, x + lane, value);
        put_digits(kernel, n + lane, numbers[lane]);
        mpz_invert(value, numbers[lane], radix);
        mpz_sub(value, radix, value);
        inverses[lane] = mpz_get_ui(value);
    }
    kernel->power(x, n, inverses);
    for (size_t lane = 0; lane < lanes; lane++) {
        get_digits(kernel, value, x + lane);
        composite[lane] = !mpz_congruent_p(value, two, numbers[lane]);
    }
    mpz_clears(radix, one, two, value, NULL);
}
