/* The lines of a configuration file, as editors on any system save them. */
#ifndef UNSEEN_CONFIG_INI_H
#define UNSEEN_CONFIG_INI_H

#include "base/error.h"
#include "base/span.h"

/* Set rest to the file's contents and leave number zero. */
struct ini {
    struct span rest;
    int number; /* of the line last taken */
};

enum ini_kind { INI_END, INI_SECTION, INI_SETTING, INI_BAD };

/* Takes the next "[name value]" or "name = value".  A setting's value still has its comment and
 * quotes.  INI_BAD fills error. */
enum ini_kind ini_next(struct ini *ini, struct span *name, struct span *value, struct error *error);

/* Takes the comment and any enclosing quotes off *value, and returns the comment.  Where the value
 * is free text, a comment starts only after white space and outside quotes. */
struct span ini_strip(struct span *value, bool free_text);

/* Without the quotes around it, if it has them. */
struct span ini_unquote(struct span text);

#endif
