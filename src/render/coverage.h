/* For markdown.c: which words of a source have been shown, so that none is dropped unnoticed. */
#ifndef UNSEEN_RENDER_COVERAGE_H
#define UNSEEN_RENDER_COVERAGE_H

#include "base/map.h"

struct coverage {
    struct span source;
    char *unshown;    /* a copy of source, with spaces over what has been shown */
    struct map words; /* that were shown from a copy, so that their place is not known */
    size_t checked;   /* by coverage_next_missed */
};

/* source is lines with LF and without NUL, and must last until coverage_free. */
struct coverage coverage_start(struct span source);
void coverage_free(struct coverage *coverage);

/* Notes that text is shown.  It is a part of the source, or a copy of one. */
void coverage_note(struct coverage *coverage, struct span text);

/* Takes the next line of the source with a word that was not shown.  Links' labels do not count. */
bool coverage_next_missed(struct coverage *coverage, struct span *line);

#endif
