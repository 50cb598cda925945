/* A seed as 24 recovery words (UN-RFC 0050), which are BIP 39's. */
#ifndef UNSEEN_IDENTITY_WORDS_H
#define UNSEEN_IDENTITY_WORDS_H

#include "base/error.h"
#include "crypto/key.h"

enum { WORDS_COUNT = 24 };

/* Whether text has so many words of the list that it is meant as recovery words. */
bool words_recognise(struct span text);

/* Takes any letter case, and a word's first four letters.  Numbers before the words give their
 * order.  Headings and other prose are passed over.  Fails with EX_DATAERR, without quoting a word,
 * and also where the order would have to be guessed. */
bool words_to_seed(struct span text, uint8_t seed[KEY_SEED_SIZE], struct error *error) MUST_CHECK;

/* The word for a place from 0 to WORDS_COUNT - 1. */
const char *words_at(const uint8_t seed[KEY_SEED_SIZE], size_t place);

#endif
