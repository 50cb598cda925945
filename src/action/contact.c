#include "action/action.h"

#include "base/text.h"
#include "catalog/who.h"
#include "choices/choices.h"

enum { NAME_CHARACTERS = 64 };

struct contact_request {
    const struct invocation *run;
    struct who who;
    struct buf name;
};

/* Otherwise the name could not be used as WHO. */
static bool check_unused(const struct contact_request *request, const struct choices *choices,
                         struct error *error)
{
    struct buf others = {0};
    who_find_contacts(choices, buf_span(&request->name), &others);
    bool unused = !others.len || strstr(buf_text(&others), request->who.fingerprint.text) ||
                  error_set(error, EX_DATAERR, "%s is already your name for %s",
                            buf_text(&request->name), buf_text(&others));
    buf_free(&others);
    return unused;
}

/* A newsreader may have cached the old name, and quote it in a later post. */
static void keep_former_name(struct choices *choices, const char *fingerprint)
{
    const char *name = choices_get(choices, CHOICE_CONTACTS, fingerprint);
    if (!name)
        return;
    char *key = mem_printf("%s %s", fingerprint, name);
    choices_set(choices, CHOICE_FORMER_NAMES, key, span_of(name));
    free(key);
}

static bool add(void *context, struct choices *choices, struct error *error)
{
    const struct contact_request *request = context;
    const struct who *who = &request->who;
    if (!check_unused(request, choices, error))
        return false;
    keep_former_name(choices, who->fingerprint.text);
    choices_set(choices, CHOICE_CONTACTS, who->fingerprint.text, buf_span(&request->name));
    if (who->has_key)
        choices_set(choices, CHOICE_KEYS, who->fingerprint.text,
                    span_of(key_format(&who->key).text));
    return true;
}

static bool drop(void *context, struct choices *choices, struct error *error)
{
    const char *fingerprint = ((const struct contact_request *)context)->who.fingerprint.text;
    keep_former_name(choices, fingerprint);
    choices_remove(choices, CHOICE_KEYS, fingerprint);
    return choices_remove(choices, CHOICE_CONTACTS, fingerprint) ||
           error_set(error, EX_DATAERR, "%s is not a contact", fingerprint);
}

/* The name is all the remaining words, so that it needs no quotes. */
static bool read_name(struct contact_request *request, struct error *error)
{
    struct buf *name = &request->name;
    for (char **arg = request->run->args + 2; *arg; arg++)
        for (struct span rest = span_of(*arg), word; text_next_word(&rest, &word);)
            buf_printf(name, "%s%.*s", name->len ? " " : "", SPAN_ARG(word));
    if (!name->len || !text_is_utf8(buf_span(name)) ||
        text_length(buf_span(name)) > NAME_CHARACTERS)
        return error_set(error, EX_DATAERR, "a contact's name is 1 to %d characters of UTF-8",
                         NAME_CHARACTERS);
    return true;
}

static bool change(struct action_call *call, struct error *error)
{
    const struct invocation *run = call->run;
    bool adds = strcmp(run->args[0], "add") == 0 && run->arg_count >= 3;
    if (!adds && (strcmp(run->args[0], "remove") != 0 || run->arg_count != 2))
        return error_set(error, EX_USAGE, "\"contact\" takes add WHO NAME, or remove WHO");
    struct contact_request request = {.run = run};
    bool done = (!adds || read_name(&request, error)) &&
                who_resolve(&run->config, call->key, span_of(run->args[1]), &request.who, error) &&
                choices_change(run->config.state_dir, adds ? add : drop, &request, error);
    if (done && adds)
        action_say(call, "%s is now shown as %s", request.who.fingerprint.text,
                   buf_text(&request.name));
    else if (done)
        action_say(call, "%s is no longer a contact", request.who.fingerprint.text);
    buf_free(&request.name);
    return done;
}

static bool list(struct action_call *call, struct error *error)
{
    struct choices choices = {0};
    bool loaded = choices_load(&choices, call->run->config.state_dir, error);
    for (struct choices_entry each = {0}; choices_next(&choices, CHOICE_CONTACTS, &each);)
        output_add(&call->list,
                   json_pack("{ss ss ss?}", "fingerprint", each.key, "name", each.value, "key",
                             choices_get(&choices, CHOICE_KEYS, each.key)),
                   "%s %s", each.key, each.value);
    choices_free(&choices);
    return loaded;
}

const struct action action_contact = {
    .name = "contact",
    .arguments = "[add WHO NAME | remove WHO]",
    .summary = "Lists or changes your own names for keys.  They never leave this machine.",
    .epilogue = CTL_WHO_HELP,
    .max_args = SIZE_MAX,
    .run = change,
    .list = list,
};
