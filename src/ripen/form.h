/* The class group of a key.  Its elements are the reduced quadratic forms (a, b, c) with
 * b^2 - 4ac = D, where -D is a prime of 1024 bits; so a is below 2^512.  Every form that these
 * calls take or give is reduced, and a result may be one of the arguments. */
#ifndef UNSEEN_RIPEN_FORM_H
#define UNSEEN_RIPEN_FORM_H

#include "base/mem.h"
#include "crypto/key.h"
#include "ripen/euclid.h"

#include <gmp.h>

struct form {
    mpz_t a, b, c;
};

/* For one thread at a time: all but the discriminant and the table is room to work in. */
struct form_group {
    mpz_t discriminant;
    struct euclid_table table;
    mpz_t a1, a2, c2, s, m, k, gcd, r0, r1, y0, y1, m0, m1, n0, n1, t;
    struct form odd;
};

/* For a caller who knows the discriminant, and sets it. */
void form_group_init_empty(struct form_group *group);

/* Finds the discriminant, which costs as much as checking several proofs. */
void form_group_init(struct form_group *group, const struct key *key);
void form_group_free(struct form_group *group);

/* A new form has no value yet. */
void form_init(struct form *form);
void form_free(struct form *form);

void form_set(struct form *form, const struct form *value);
void form_set_identity(struct form_group *group, struct form *form);
bool form_is_identity(const struct form *form);
bool form_equal(const struct form *f, const struct form *g);

/* Given any a and b in form, finds c and reduces.  False if no form has them. */
MUST_CHECK bool form_complete(struct form_group *group, struct form *form);

void form_invert(struct form *form);
void form_square(struct form_group *group, struct form *form);

/* Multiplies form by factor. */
void form_multiply(struct form_group *group, struct form *form, const struct form *factor);

#endif
