#include "guard/own_names.h"

#include "article/marks.h"
#include "base/commands.h"
#include "base/fold.h"
#include "base/text.h"
#include "render/header.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <unistd.h>
#include <utf8proc.h>

/* Scripts without letter case have no spaces around a name either. */
static bool continues_word(struct span text)
{
    int32_t code;
    if (!text_next(&text, &code) || code < 0)
        return false;
    utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_ND;
}

static bool starts_with_words(struct span text, struct span words)
{
    for (struct span word; text_next_word(&words, &word); text = span_skip(text, word.len))
        for (text = text_trim(text); !span_equal(span_head(text, word.len), word);)
            if (span_eat(&text, ">"))
                text = text_trim(text);
            else
                return false;
    span_eat(&text, "s"); /* a genitive */
    return !continues_word(text);
}

bool own_names_is_in(const struct own_name *name, struct span text)
{
    struct span words = buf_span(&name->folded), first;
    if (!text_next_word(&(struct span){words.data, words.len}, &first))
        return false;
    const char *found;
    for (size_t at = 0;
         at < text.len && (found = memmem(text.data + at, text.len - at, first.data, first.len));
         at++) {
        enum { MOST_OCTETS = 1000 }; /* that a wrapped name takes */
        at = (size_t)(found - text.data);
        if ((!at || !isalnum((unsigned char)found[-1])) &&
            starts_with_words(span_head(span_skip(text, at), MOST_OCTETS), words))
            return true;
    }
    return false;
}

static void add(struct own_names *names, const struct guarded *guarded, const char *label,
                struct span text)
{
    struct own_name name = {.label = label};
    struct buf public_name = {0};
    fold_add(&name.folded, text);
    fold_add(&public_name, guarded->public_name);
    if (own_names_is_in(&name, buf_span(&public_name))) {
        buf_free(&name.folded);
    } else {
        name.text = span_dup(text);
        names->items = mem_grow(names->items, names->count, sizeof name);
        names->items[names->count++] = name;
    }
    buf_free(&public_name);
}

static void add_full_name(struct own_names *names, const struct guarded *guarded, struct span name)
{
    struct span rest = name, first;
    if (text_next_word(&rest, &first) && text_trim(rest).len)
        add(names, guarded, "your name", text_trim(name));
}

static void add_readers_name(struct own_names *names, const struct guarded *guarded)
{
    struct span name = buf_span(&guarded->post->name), given = name, family = {0};
    /* An edit may come with the From that we served. */
    if (header_ends_in_tag(name))
        return;
    add_full_name(names, guarded, name);
    if (span_next_field(&given, ',', &family) && given.len) {
        char *turned = mem_printf("%.*s %.*s", SPAN_ARG(given), SPAN_ARG(family));
        add_full_name(names, guarded, span_of(turned));
        free(turned);
    }
}

static void add_account(struct own_names *names, const struct guarded *guarded,
                        const struct passwd *account)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct span details = span_of(account ? account->pw_gecos : NULL), name;
    if (span_next_field(&details, ',', &name))
        add_full_name(names, guarded, name);
    if (!account || gethostname(host, sizeof host - 1) != 0)
        return;
    host[strcspn(host, ".")] = '\0';
    char *login = mem_printf("%s@%s", account->pw_name, host);
    if (*host && strcmp(host, "localhost") != 0)
        add(names, guarded, "your login and host name", span_of(login));
    free(login);
}

/* Under the package the leaf's own account is nobody's, and the saved user is whoever ran
 * unseen-admin (base/caller.h). */
static void add_accounts(struct own_names *names, const struct guarded *guarded)
{
    uid_t real, effective, saved;
    if (getresuid(&real, &effective, &saved) == 0 &&
        (saved != effective || !commands_are_for_system()))
        add_account(names, guarded, getpwuid(saved));
    for (struct span rest = span_of(guarded->config->readers), word;
         span_next_word(&rest, &word);) {
        char *login = span_dup(word);
        add_account(names, guarded, getpwnam(login));
        free(login);
    }
}

void own_names_find(struct own_names *names, const struct guarded *guarded)
{
    add_readers_name(names, guarded);
    add_accounts(names, guarded);
    for (size_t i = 0; i < ALIASES_KEPT; i++) {
        struct span address = span_of(guarded->aliases->addresses[i]);
        if (address.len && !span_ends(address, "@" MARK_DOMAIN))
            add(names, guarded, "your mail address", address);
    }
}

void own_names_free(struct own_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i].text);
        buf_free(&names->items[i].folded);
    }
    free(names->items);
    *names = (struct own_names){0};
}
