#include "ripen/prover.h"

#include "ripen/prime.h"
#include "ripen/verify.h"

#include <string.h>

/* A segment is y, the start x squared t times, and the proof x^Q, where Q = 2^t div B.  The prime B
 * is a hash of x and y, so Q is known only at the end.  To avoid squaring t times again, the prover
 * works in two phases:
 *
 *   1. It squares, and saves a checkpoint after every digit_bits * rows squarings.  A step runs to
 *      the next checkpoint, or to y, and that form is its record.
 *   2. It writes Q in digits of digit_bits, in a grid with one column for each checkpoint.  A step
 *      handles one row, the most significant first: it raises each checkpoint to its digit in that
 *      row, and multiplies them all into the proof.  Checkpoints with the same digit are first
 *      multiplied together in a bucket, so each costs one product.  The record is the proof so far.
 */

enum { MAX_DIGIT_BITS = 16 };

typedef uint8_t packed_form[CODEC_PACKED_SIZE];

struct plan {
    unsigned digit_bits;
    size_t rows, columns;
};

struct prover {
    struct form_group *group;
    uint8_t start[FORM_SIZE];
    uint64_t iterations;
    struct plan plan;
    size_t steps;             /* taken so far */
    packed_form *checkpoints; /* one for each column, then y */
    packed_form *buckets;     /* by the magnitude of a digit; zeros when empty */
    struct form latest;       /* what the last step gave */
    struct form factor, product;
};

static uint64_t divide_up(uint64_t number, uint64_t divisor)
{
    return (number + divisor - 1) / divisor;
}

static size_t bucket_count(struct plan plan)
{
    return ((size_t)1 << (plan.digit_bits - 1)) + 1;
}

static uint64_t products_in_row(struct plan plan)
{
    return plan.columns + bucket_count(plan);
}

/* Longer digits mean fewer rows, but more buckets to combine in each. */
static struct plan cheapest_plan(uint64_t iterations, size_t max_checkpoints)
{
    struct plan best = {0};
    for (unsigned bits = 1; bits <= MAX_DIGIT_BITS; bits++) {
        uint64_t digits = divide_up(iterations, bits), rows = divide_up(digits, max_checkpoints);
        struct plan plan = {bits, (size_t)rows, (size_t)divide_up(digits, rows)};
        if (!best.rows || plan.rows * products_in_row(plan) < best.rows * products_in_row(best))
            best = plan;
    }
    return best;
}

/* The squarings from one checkpoint to the next. */
static uint64_t spacing(const struct prover *prover)
{
    return (uint64_t)prover->plan.digit_bits * prover->plan.rows;
}

static uint64_t squarings_after(const struct prover *prover, size_t steps)
{
    return steps < prover->plan.columns ? steps * spacing(prover) : prover->iterations;
}

static size_t rows_done(const struct prover *prover)
{
    return prover->steps > prover->plan.columns ? prover->steps - prover->plan.columns : 0;
}

struct prover *prover_new(struct form_group *group, const uint8_t start[FORM_SIZE],
                          uint64_t iterations, size_t max_checkpoints)
{
    struct prover *prover = mem_alloc(1, sizeof *prover);
    prover->group = group;
    memcpy(prover->start, start, FORM_SIZE);
    prover->iterations = iterations;
    prover->plan = cheapest_plan(iterations, max_checkpoints);
    prover->checkpoints = mem_alloc(prover->plan.columns + 1, sizeof(packed_form));
    prover->buckets = mem_alloc(bucket_count(prover->plan), sizeof(packed_form));
    form_init(&prover->latest);
    form_init(&prover->factor);
    form_init(&prover->product);
    if (!codec_decode(group, start, &prover->latest)) {
        prover_free(prover);
        return NULL;
    }
    codec_pack(group, &prover->latest, prover->checkpoints[0]);
    return prover;
}

void prover_free(struct prover *prover)
{
    if (!prover)
        return;
    form_free(&prover->latest);
    form_free(&prover->factor);
    form_free(&prover->product);
    free(prover->checkpoints);
    free(prover->buckets);
    free(prover);
}

bool prover_done(const struct prover *prover)
{
    return rows_done(prover) == prover->plan.rows;
}

double prover_progress_after(uint64_t iterations, size_t max_checkpoints, uint64_t records)
{
    struct prover outline = {.iterations = iterations,
                             .plan = cheapest_plan(iterations, max_checkpoints)};
    uint64_t all = (uint64_t)outline.plan.columns + outline.plan.rows;
    outline.steps = (size_t)(records < all ? records : all);
    return prover_progress(&outline);
}

double prover_progress(const struct prover *prover)
{
    double row = 1.25 * (double)products_in_row(prover->plan); /* in squarings */
    double done = (double)squarings_after(prover, prover->steps) + row * (double)rows_done(prover);
    return done / ((double)prover->iterations + row * (double)prover->plan.rows);
}

static bool encode_checkpoint(struct prover *prover, size_t number, uint8_t octets[FORM_SIZE])
{
    return codec_unpack(prover->group, prover->checkpoints[number], &prover->factor) &&
           codec_encode(&prover->factor, octets);
}

/* A digit of Q, from the remainder that the long division of 2^t by B has just before it.  A digit
 * in the upper half of its range is made negative, and the next higher one gains 1 (Booth's
 * recoding).  That halves the buckets, since inverting a form costs nothing. */
static long signed_digit(const mpz_t remainder, const mpz_t challenge, unsigned bits, bool lowest,
                         mpz_t scratch)
{
    mpz_mul_2exp(scratch, remainder, bits + 1);
    mpz_tdiv_q(scratch, scratch, challenge);
    long with_next_bit = mpz_get_si(scratch), digit = with_next_bit / 2;
    return digit + (lowest ? 0 : with_next_bit % 2) - (digit >> (bits - 1) << bits);
}

static void add_to_bucket(struct prover *prover, size_t column, long digit)
{
    uint8_t *bucket = prover->buckets[labs(digit)];
    if (!codec_unpack(prover->group, prover->checkpoints[column], &prover->product))
        return; /* damaged in memory: prover_finish will find the proof wrong */
    if (digit < 0)
        form_invert(&prover->product);
    if (codec_unpack(prover->group, bucket, &prover->factor))
        form_multiply(prover->group, &prover->product, &prover->factor);
    codec_pack(prover->group, &prover->product, bucket);
}

static void fill_buckets(struct prover *prover, size_t row)
{
    const unsigned bits = prover->plan.digit_bits;
    uint8_t x[FORM_SIZE] = {0}, y[FORM_SIZE] = {0};
    mpz_t challenge, remainder, stride, scratch;
    mpz_inits(challenge, remainder, stride, scratch, NULL);
    /* If either cannot be encoded, prover_finish fails for the same reason. */
    encode_checkpoint(prover, 0, x);
    encode_checkpoint(prover, prover->plan.columns, y);
    prime_challenge(challenge, x, y);
    prime_power_of_two(stride, spacing(prover), challenge);
    memset(prover->buckets, 0, bucket_count(prover->plan) * sizeof(packed_form));
    for (size_t column = prover->plan.columns; column--;) {
        uint64_t place = column * spacing(prover) + (uint64_t)row * bits;
        if (place + bits > prover->iterations)
            continue;
        /* Only the first remainder takes a power; each later one follows from the one before. */
        if (mpz_sgn(remainder) == 0)
            prime_power_of_two(remainder, prover->iterations - place - bits, challenge);
        long digit = signed_digit(remainder, challenge, bits, place == 0, scratch);
        if (digit)
            add_to_bucket(prover, column, digit);
        mpz_mul(scratch, remainder, stride);
        mpz_mod(remainder, scratch, challenge);
    }
    mpz_clears(challenge, remainder, stride, scratch, NULL);
}

static void add_row_to_proof(struct prover *prover)
{
    struct form *proof = &prover->latest;
    fill_buckets(prover, prover->plan.rows - 1 - rows_done(prover));
    if (rows_done(prover) == 0)
        form_set_identity(prover->group, proof);
    for (unsigned i = 0; i < prover->plan.digit_bits; i++)
        form_square(prover->group, proof);
    /* Going down, product holds all buckets so far and is multiplied into the proof each time.  So
     * bucket d goes in d times, which raises it to the power d. */
    form_set_identity(prover->group, &prover->product);
    for (size_t digit = bucket_count(prover->plan); --digit;) {
        if (codec_unpack(prover->group, prover->buckets[digit], &prover->factor))
            form_multiply(prover->group, &prover->product, &prover->factor);
        form_multiply(prover->group, proof, &prover->product);
    }
}

static void count_step(struct prover *prover, const uint8_t record[PROVER_RECORD_SIZE])
{
    if (++prover->steps <= prover->plan.columns)
        memcpy(prover->checkpoints[prover->steps], record, PROVER_RECORD_SIZE);
}

void prover_step(struct prover *prover, uint8_t record[PROVER_RECORD_SIZE])
{
    uint64_t squarings =
        squarings_after(prover, prover->steps + 1) - squarings_after(prover, prover->steps);
    if (!squarings)
        add_row_to_proof(prover);
    while (squarings--)
        form_square(prover->group, &prover->latest);
    codec_pack(prover->group, &prover->latest, record);
    count_step(prover, record);
}

bool prover_restore(struct prover *prover, const uint8_t record[PROVER_RECORD_SIZE])
{
    if (prover_done(prover) || !codec_unpack(prover->group, record, &prover->factor))
        return false;
    form_set(&prover->latest, &prover->factor);
    count_step(prover, record);
    return true;
}

bool prover_finish(struct prover *prover, struct chain_segment *segment)
{
    segment->iterations = prover->iterations;
    return encode_checkpoint(prover, prover->plan.columns, segment->y) &&
           codec_encode(&prover->latest, segment->proof) &&
           verify_segment(prover->group, prover->start, segment);
}
