/* The targets for libFuzzer.  Each takes any octets, and aborts if a property does not hold. */
#ifndef UNSEEN_TESTS_FUZZ_H
#define UNSEEN_TESTS_FUZZ_H

#include "config/config.h"

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Takes the first octet of *input, as a choice; 0 if there is none. */
uint8_t fuzz_take_octet(struct span *input);

/* Whether text is UTF-8 that text_add_line would leave as it is. */
bool fuzz_is_clean_line(struct span text);

/* Says nothing. */
extern const struct log fuzz_log;

/* A leaf that holds the articles in the folder "articles". */
const struct config *fuzz_leaf(void);

typedef void fuzz_target(struct span input);
fuzz_target fuzz_article, fuzz_command, fuzz_config, fuzz_cursor, fuzz_draft, fuzz_file, fuzz_form,
    fuzz_inner, fuzz_manifest, fuzz_markdown, fuzz_nodes, fuzz_reply, fuzz_report, fuzz_rnews,
    fuzz_signed, fuzz_wildmat;

/* As fuzz_signed, but every article must be stored.  It shows that the seeds still reach the rules.
 */
fuzz_target fuzz_signed_seed;

#endif
