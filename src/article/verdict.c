#include "article/verdict.h"

const char *verdict_word(enum reason reason)
{
    static const char *const words[REASON_COUNT] = {
        "accept",    "later", "size",    "syntax",   "signature",  "date",
        "duplicate", "group", "postage", "ripening", "permission", "rate",
    };
    return reason < REASON_COUNT ? words[reason] : "unknown";
}

const char *verdict_lack_name(enum lack lack)
{
    static const char *const names[] = {"nothing", "manifest", "chain",  "epoch",
                                        "root",    "target",   "council"};
    return lack < sizeof names / sizeof *names ? names[lack] : "unknown";
}
