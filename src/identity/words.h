/* A seed as 24 recovery words (UN-RFC 0050), which are BIP 39's. */
#ifndef UNSEEN_IDENTITY_WORDS_H
#define UNSEEN_IDENTITY_WORDS_H

#include "base/error.h"
#include "crypto/key.h"

/* Whether text starts with two words of the list, and so is meant as recovery words. */
bool words_recognise(struct span text);

/* Takes any letter case, and a word's first four letters.  Numbers and punctuation between the
 * words are passed over.  Fails with EX_DATAERR, without quoting a word. */
bool words_to_seed(struct span text, uint8_t seed[KEY_SEED_SIZE], struct error *error) MUST_CHECK;

#endif
