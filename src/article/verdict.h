/* What is said of an article: taken, put off, or refused in the words of UN-RFC 0005. */
#ifndef UNSEEN_ARTICLE_VERDICT_H
#define UNSEEN_ARTICLE_VERDICT_H

#include "base/mem.h"

#include <stdbool.h>

/* The spool stores these numbers and those of enum lack: add at the end. */
enum reason {
    REASON_NONE,
    REASON_LATER,
    REASON_SIZE,
    REASON_SYNTAX,
    REASON_SIGNATURE,
    REASON_DATE,
    REASON_DUPLICATE,
    REASON_GROUP,
    REASON_POSTAGE,
    REASON_RIPENING,
    REASON_PERMISSION,
    REASON_RATE,
    REASON_COUNT
};

enum lack { LACK_NONE, LACK_MANIFEST, LACK_CHAIN, LACK_EPOCH, LACK_ROOT, LACK_TARGET, LACK_LINK };

struct verdict {
    enum reason reason;
    const char *detail;     /* a constant clause: "the author is banned from this group" */
    enum lack lack;         /* with REASON_LATER */
    bool skipped;           /* the user does not keep its group */
    bool by_clock;          /* another time of day might have given another verdict */
    bool by_manifest;       /* so might another manifest of its group */
    bool by_newer_manifest; /* and the group had another when it was written */
    bool in_last_second;    /* it is dated in the second in which its epoch was closed */
    bool lacks_approval;    /* it may go to the group's moderators instead */
};

#define VERDICT_OK ((struct verdict){.reason = REASON_NONE})

static inline bool verdict_ok(struct verdict verdict)
{
    return verdict.reason == REASON_NONE;
}

static inline struct verdict verdict_refuse(enum reason reason, const char *detail)
{
    return (struct verdict){.reason = reason, .detail = detail};
}

static inline struct verdict verdict_refuse_by_clock(enum reason reason, const char *detail)
{
    return (struct verdict){.reason = reason, .detail = detail, .by_clock = true};
}

/* Refuses unless condition holds. */
static inline struct verdict verdict_require(bool condition, enum reason reason, const char *detail)
{
    return condition ? VERDICT_OK : verdict_refuse(reason, detail);
}

static inline struct verdict verdict_defer(enum lack lack)
{
    return (struct verdict){.reason = REASON_LATER, .detail = "it waits", .lack = lack};
}

/* "postage", "syntax" and so on. */
const char *verdict_word(enum reason reason);

/* "manifest", "chain" and so on. */
const char *verdict_lack_name(enum lack lack);

#endif
