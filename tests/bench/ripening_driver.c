/* Our side of ripening.py.  For the key given, it proves one segment and prints the segment in hex,
 * then the CPU seconds of a discriminant, of the proof and of one verification. */
#include "base/encoding.h"
#include "ripen/prover.h"
#include "ripen/verify.h"

#include <stdio.h>
#include <sysexits.h>
#include <time.h>

enum { VERIFICATIONS = 10 };

static double lap(clock_t *since)
{
    clock_t before = *since;
    *since = clock();
    return (double)(*since - before) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    struct key key;
    uint64_t iterations;
    if (argc != 3 || !key_parse(span_of(argv[1]), &key) ||
        !span_to_number(span_of(argv[2]), UINT32_MAX, &iterations) || !iterations) {
        fputs("usage: ripening_driver KEY ITERATIONS\n", stderr);
        return EX_USAGE;
    }
    struct chain chain = {0};
    struct chain_segment *segment = chain.segments;
    struct form_group group;
    clock_t since = clock();
    form_group_init(&group, &key);
    double discriminant = lap(&since);

    struct prover *prover =
        prover_new(&group, chain_start(&chain, 0), iterations, PROVER_CHECKPOINTS);
    for (uint8_t record[PROVER_RECORD_SIZE]; !prover_done(prover);)
        prover_step(prover, record);
    bool good = prover_finish(prover, segment);
    double proof = lap(&since);

    for (int i = 0; i < VERIFICATIONS; i++)
        good = good && verify_segment(&group, chain_start(&chain, 0), segment);
    double verification = lap(&since) / VERIFICATIONS;

    struct buf hex = {0};
    encoding_add_hex(&hex, segment->y, FORM_SIZE);
    encoding_add_hex(&hex, segment->proof, FORM_SIZE);
    printf("%s %f %f %f\n", buf_text(&hex), discriminant, proof, verification);
    buf_free(&hex);
    prover_free(prover);
    form_group_free(&group);
    return good ? EX_OK : EX_SOFTWARE;
}
