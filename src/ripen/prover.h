/* Computing one segment and its proof, in small steps and bounded memory.
 *
 * Each step yields a record.  A new prover that is given the records of an earlier one, in order,
 * goes on where that one stopped. */
#ifndef UNSEEN_RIPEN_PROVER_H
#define UNSEEN_RIPEN_PROVER_H

#include "ripen/codec.h"

/* PROVER_VERSION changes whenever the same segment would yield other records. */
enum { PROVER_VERSION = 1, PROVER_RECORD_SIZE = CODEC_PACKED_SIZE };

/* With this many, a prover takes 20 MB at most, and the proof adds a tenth to the squarings. */
enum { PROVER_CHECKPOINTS = 1 << 17 };

struct prover;

/* Borrows group.  iterations is from 1 to 2^32.  NULL if start is no form of the group. */
MUST_CHECK struct prover *prover_new(struct form_group *group, const uint8_t start[FORM_SIZE],
                                     uint64_t iterations, size_t max_checkpoints);
void prover_free(struct prover *prover);

bool prover_done(const struct prover *prover);

/* The part of the work that is done, from 0 to 1. */
double prover_progress(const struct prover *prover);

/* The same for a prover that has made so many records. */
double prover_progress_after(uint64_t iterations, size_t max_checkpoints, uint64_t records);

/* Works for at most a second or two.  The prover must not be done. */
void prover_step(struct prover *prover, uint8_t record[PROVER_RECORD_SIZE]);

/* Takes a record in place of a step.  False, with nothing changed, if it is damaged or surplus. */
MUST_CHECK bool prover_restore(struct prover *prover, const uint8_t record[PROVER_RECORD_SIZE]);

/* The result of a prover that is done.  False if it does not verify. */
MUST_CHECK bool prover_finish(struct prover *prover, struct chain_segment *segment);

#endif
