/* Turns what the user types into a change of a manifest.  Refusals are EX_DATAERR. */
#ifndef UNSEEN_MANAGE_FIELDS_H
#define UNSEEN_MANAGE_FIELDS_H

#include "config/config.h"
#include "manage/change.h"

/* Sets *person to a new string: the key that typed means, or failing that its fingerprint. */
typedef bool fields_person_reader(void *context, struct span typed, json_t **person,
                                  struct error *error);

struct fields {
    json_t *change;
    fields_person_reader *read_person;
    void *context;
    bool takes_unknown; /* else a field that no specification has is refused */
};

/* Adds FIELD=VALUE, or for a list FIELD+=VALUE or FIELD-=VALUE, to the change. */
MUST_CHECK bool fields_read(struct fields *fields, struct span argument, struct error *error);

/* Gives a new group the fields that have not been set, as the official client writes them. */
MUST_CHECK bool fields_complete_new(json_t *change, struct span name, const struct key *owner,
                                    const struct config *config, struct error *error);

/* Adds typed text as others will read it: UTF-8, in lines that end in newline but for the last.
 * what names it in a refusal. */
MUST_CHECK bool fields_add_text(struct buf *out, struct span typed, const char *newline,
                                const char *what, struct error *error);

#endif
