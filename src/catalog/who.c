#include "catalog/who.h"

#include "article/link.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/fold.h"
#include "base/text.h"
#include "people/keys.h"
#include "private/mailbox.h"
#include "render/access.h"
#include "render/header.h"
#include "render/view.h"

enum { QUOTED_CHARACTERS = 100, CANDIDATES_SHOWN = 4 };

/* A search for the people whom a name fits. */
struct who_search {
    struct names names;
    struct viewer viewer;
    struct span typed, folded;
    struct span ending; /* of a shown name: how the fingerprint starts */
    struct group *group;
    struct who found[CANDIDATES_SHOWN + 1];
    size_t count;
};

static struct who of_key(const struct key *key)
{
    return (struct who){key_fingerprint(key), true, *key};
}

static struct who of_fingerprint(struct span digits)
{
    struct who who = {0};
    SPAN_COPY(who.fingerprint.text, digits);
    return who;
}

static void add(struct who_search *search, struct who who)
{
    for (size_t i = 0; i < search->count; i++)
        if (strcmp(search->found[i].fingerprint.text, who.fingerprint.text) == 0)
            return;
    if (search->count < COUNT_OF(search->found))
        search->found[search->count++] = who;
}

static bool folds_to(struct span text, struct span folded)
{
    struct buf own = {0};
    fold_add(&own, text);
    bool same = span_equal(buf_span(&own), folded);
    buf_free(&own);
    return same;
}

/* The fingerprint in "Name <address>", an address or a fingerprint; else absent. */
static struct span fingerprint_in(struct span text)
{
    const char *open = span_ends(text, ">") ? memrchr(text.data, '<', text.len) : NULL;
    if (open)
        text = span_make(open + 1, (size_t)(text.data + text.len - open) - 2);
    struct span digits = span_head(text, FINGERPRINT_LENGTH), domain = span_skip(text, digits.len);
    bool valid = digits.len == FINGERPRINT_LENGTH && span_only(digits, BASE32_ALPHABET) &&
                 (!domain.len || span_is(domain, "@unseenet.invalid"));
    return valid ? digits : (struct span){0};
}

size_t who_find_contacts(const struct choices *choices, struct span name, struct buf *matches)
{
    size_t count = 0;
    struct buf wanted = {0};
    fold_add(&wanted, text_trim(name));
    for (struct choices_entry each = {0}; choices_next(choices, CHOICE_CONTACTS, &each);)
        if (folds_to(span_of(each.value), buf_span(&wanted)))
            buf_printf(matches, "%s%s", count++ ? ", " : "", each.key);
    buf_free(&wanted);
    return count;
}

/* Adds who, if the leaf would show that name of theirs as the user has typed it. */
static void try_shown(struct who_search *search, struct who who, bool is_contact, struct span name)
{
    if (!span_starts(span_of(who.fingerprint.text), search->ending.data))
        return;
    struct buf shown = {0};
    buf_add_text(&shown, is_contact ? "~" : "");
    (is_contact ? header_add_chosen_name : header_add_name)(&shown, name, &who.fingerprint);
    if (folds_to(text_trim(buf_span(&shown)), search->folded))
        add(search, who);
    buf_free(&shown);
}

static void try_contacts(struct who_search *search)
{
    struct span unmarked = search->folded;
    span_eat(&unmarked, "~");
    for (struct choices_entry each = {0};
         choices_next(&search->viewer.choices, CHOICE_CONTACTS, &each);) {
        struct who who = of_fingerprint(span_of(each.key));
        struct span name = span_of(each.value);
        if (folds_to(name, search->folded) || folds_to(name, unmarked))
            add(search, who);
        else if (search->ending.len)
            try_shown(search, who, true, name);
    }
}

static void try_certified(struct who_search *search)
{
    struct span name = search->folded;
    struct certificate certificate;
    if (search->ending.len)
        name.len -= HEADER_TAG_LENGTH;
    span_eat(&name, "@");
    if (names_find(&search->names, name, &certificate) &&
        (!search->ending.len ||
         span_starts(span_of(key_fingerprint(&certificate.holder).text), search->ending.data)))
        add(search, of_key(&certificate.holder));
}

static bool try_author(void *context, const struct overview *row)
{
    struct who_search *search = context;
    struct who who = of_key(&row->author);
    struct view view = {0};
    if (!span_starts(span_of(who.fingerprint.text), search->ending.data))
        return true;
    /* In a closed group, only the opened post has the name. */
    if (view_find(&view, &search->viewer, search->names.spool, search->group, &row->id, VIEW_HELD))
        try_shown(search, who, false,
                  row->kind == KIND_MANIFEST && !view.row.from.len ? SPAN("Owner") : view.row.from);
    view_release(&view);
    return true;
}

static bool try_claimed(struct who_search *search, struct error *error)
{
    struct spool *spool = search->names.spool;
    if (!search->viewer.reading_key && mail_seek(spool, MAIL_MESSAGES, 1, false, &(struct mail){0}))
        return error_set(error, EX_NOPERM,
                         "%.*s may be somebody in your private mail, which is locked; log in, "
                         "or give the fingerprint",
                         SPAN_ARG(search->typed));
    for (struct group_id last = {""}; (search->group = access_next(spool, last.text));) {
        last = search->group->id;
        overview_walk(spool, search->group, 0, try_author, search);
        groups_trim(spool);
    }
    for (struct mail mail = {0}; mail_seek(spool, MAIL_MESSAGES, mail.number + 1, false, &mail);) {
        struct view view;
        if (view_of_mail(&view, &search->viewer, spool, &mail.id, 0) && !view.is_notice)
            try_shown(search, of_key(&view.row.author), false, view.row.from);
        view_release(&view);
    }
    return true;
}

static bool try_names(struct who_search *search, struct error *error)
{
    /* The official client shows an author without a name as "?~abcd". */
    if (span_starts(search->folded, "?~"))
        search->folded = span_skip(search->folded, 1);
    if (header_ends_in_tag(search->folded))
        search->ending = span_skip(search->folded, search->folded.len - HEADER_TAG_LENGTH + 1);
    try_contacts(search);
    if (search->count)
        return true;
    if (span_has(search->folded, '@'))
        try_certified(search);
    else if (search->ending.len)
        return try_claimed(search, error);
    return true;
}

static bool explain(const struct who_search *search, struct error *error)
{
    struct certificate certificate;
    if (!search->count && names_find(&search->names, search->folded, &certificate))
        return error_set(error, EX_DATAERR,
                         "no contact is named \"%.*s\"; for the certified name, give @%.*s",
                         SPAN_ARG(search->typed), SPAN_ARG(search->folded));
    if (!search->count)
        return error_set(error, EX_DATAERR,
                         "nobody is known as \"%.*s\"; give a fingerprint of %d characters, a "
                         "contact's name, or a certified name with its @",
                         SPAN_ARG(search->typed), FINGERPRINT_LENGTH);
    struct buf list = {0};
    for (size_t i = 0; i < search->count; i++)
        buf_printf(&list, "%s%s", i ? ", " : "",
                   i < CANDIDATES_SHOWN ? search->found[i].fingerprint.text : "and more");
    error_set(error, EX_DATAERR, "several %s are named %.*s; give one of %s",
              search->ending.len ? "people" : "contacts", SPAN_ARG(search->typed), buf_text(&list));
    buf_free(&list);
    return false;
}

static void find_key(const struct who_search *search, struct who *who)
{
    who->has_key = who->has_key ||
                   keys_find(&search->names, &search->viewer.choices, &who->fingerprint, &who->key);
}

static bool search_for(struct who_search *search, struct span digits, struct who *who,
                       struct error *error)
{
    if (digits.len) {
        *who = of_fingerprint(digits);
        find_key(search, who);
        /* A contact's name of 16 letters looks like a fingerprint. */
        if (!who->has_key)
            try_contacts(search);
        if (!search->count)
            return true;
    } else if (!try_names(search, error)) {
        return false;
    }
    if (search->count != 1)
        return explain(search, error);
    *who = search->found[0];
    find_key(search, who);
    return true;
}

bool who_resolve_in(struct spool *spool, const struct config *config,
                    const struct reading_key *reading_key, struct span typed, struct who *who,
                    struct error *error)
{
    struct key key;
    struct link link;
    *who = (struct who){0};
    if (key_parse(typed, &key)) {
        *who = of_key(&key);
        return true;
    }
    struct buf folded = {0};
    fold_add(&folded, text_trim(typed));
    struct who_search search = {{spool, config->names_group, clock_now()},
                                {.reading_key = reading_key},
                                text_head(typed, QUOTED_CHARACTERS),
                                .folded = buf_span(&folded)};
    struct span digits =
        link_parse(typed, &link) ? span_of(link.person.text) : fingerprint_in(search.folded);
    bool found = choices_load(&search.viewer.choices, config->state_dir, error) &&
                 search_for(&search, digits, who, error);
    buf_free(&folded);
    viewer_free(&search.viewer);
    return found;
}

bool who_resolve(const struct config *config, const struct reading_key *reading_key,
                 struct span typed, struct who *who, struct error *error)
{
    struct spool *spool = spool_open_to_read(config->state_dir, error);
    if (!spool)
        return false;
    bool found = who_resolve_in(spool, config, reading_key, typed, who, error);
    return spool_close(spool, error) && found;
}
