/* Signed articles from a text that the fuzzer may change at will.
 *
 * A script is entries, each ended by a form feed.  An entry is three letters and then an article's
 * headers and body, with LF and without its Date and key.  The letters count from "a", and say who
 * signs it, when it arrives, and its age.  An age is the square of that count, in days.
 *
 * In the text, "$", a capital and such a letter stand for what a mutation could never hit upon:
 *
 *   $K  that signer's key                  $I  that entry's Message-ID
 *   $F  its fingerprint                    $H  the hash of that entry's body, as a council's prev
 *   $T  the time of that age               $C  the same, as the fingerprint in a Group ID
 *   $U  as far in the future
 *
 * The last signer is also every closed group's member key, and the first approves whatever has
 * Approved-By. */
#ifndef UNSEEN_TESTS_FUZZ_SCRIPT_H
#define UNSEEN_TESTS_FUZZ_SCRIPT_H

#include "article/msgid.h"
#include "base/buf.h"
#include "crypto/hash.h"
#include "crypto/key.h"

enum { SCRIPT_LETTERS = 26, SCRIPT_SIGNERS = 4 };

struct script_entry {
    struct buf raw; /* empty if the headers were past signing */
    size_t arrival;
    struct msgid id;
    struct hash body_hash;
};

struct script {
    int64_t today;
    struct key_pair signers[SCRIPT_SIGNERS];
    size_t count;
    struct script_entry entries[SCRIPT_LETTERS];
};

void script_sign(struct script *script, struct span text);
void script_free(struct script *script);

#endif
