#include "ctl/ctl.h"

#include "action/status.h"
#include "base/encoding.h"
#include "ctl/output.h"
#include "draft/draft.h"
#include "draft/kinds.h"
#include "files/budget.h"
#include "identity/identity.h"
#include "identity/password.h"
#include "people/key_groups.h"
#include "private/opening.h"
#include "private/senders.h"

#include <sodium.h>
#include <stdio.h>

enum { PASSWORD_OCTETS = 15 }; /* 24 letters and digits, which every reader can store and send */

struct private_request {
    struct invocation *run;
    const struct config *config;
    bool keeps_password; /* from before private mail was on */
    struct reading_state reader;
    struct key_pair user;   /* wiped at the end, as is the next */
    struct secret password; /* one that was made in this run, and is to be shown */
};

static bool unlock(struct private_request *request, struct error *error)
{
    struct identity identity = identity_of(request->config);
    bool unlocked =
        identity_unlock(&identity, IDENTITY_AUTHOR, &request->user, error) == IDENTITY_FOUND;
    identity_forget(&identity);
    return unlocked;
}

static bool show(struct private_request *request, struct error *error)
{
    struct private_counts counts;
    if (!reading_key_state(request->config->state_dir, &request->reader, error) ||
        !opening_count(request->config->state_dir, &counts, error))
        return false;
    struct span password = secret_span(&request->password);
    if (request->run->json) {
        json_t *object = status_private_json(&request->reader, &counts);
        if (password.len)
            json_object_set_new(object, "password", json_stringn(password.data, password.len));
        output_json(object);
        return true;
    }
    struct buf line = {0};
    status_private_text(&line, &request->reader, &counts);
    printf("Private mail: %s\n", buf_text(&line));
    buf_free(&line);
    if (request->reader.wants_mail)
        printf("Others write to %s@unseenet.invalid\n",
               key_fingerprint(&request->reader.owner).text);
    if (password.len)
        printf("Your newsreader logs in with any name and this password, which is shown only "
               "now:\n\n    %.*s\n\n",
               SPAN_ARG(password));
    if (request->keeps_password)
        puts("Your newsreader logs in with the password that it has.");
    return true;
}

static void make_password(struct secret *password)
{
    struct secret random = {0};
    uint8_t *octets = secret_extend(&random, PASSWORD_OCTETS);
    randombytes_buf(octets, PASSWORD_OCTETS);
    encoding_to_base32(octets, PASSWORD_OCTETS,
                       secret_extend(password, BASE32_LENGTH(PASSWORD_OCTETS) + 1));
    password->len--;
    secret_free(&random);
}

static bool set_password(struct private_request *request, bool wants_mail, struct error *error)
{
    struct passphrase_source source = {.file = request->config->reader_password_file};
    struct secret given = {0};
    if (!source.file)
        make_password(&request->password);
    else if (!passphrase_get(&given, source, false, error))
        return error_wrap(error, "cannot use reader_password_file");
    bool stored = reading_key_store(request->config->state_dir, &request->user,
                                    secret_span(source.file ? &given : &request->password),
                                    wants_mail, error);
    secret_free(&given);
    return stored;
}

/* A password that readers have already goes on serving. */
static bool start(struct private_request *request, struct error *error)
{
    const struct config *config = request->config;
    request->keeps_password = !request->reader.started && !config->reader_password_file &&
                              password_exists(config->state_dir);
    return request->keeps_password
               ? reading_key_store(config->state_dir, &request->user, (struct span){0}, true, error)
               : set_password(request, true, error);
}

static bool open_waiting(struct private_request *request, struct error *error)
{
    struct opening opening;
    const char *state_dir = request->config->state_dir;
    struct reading_key *key = reading_key_of(&request->user);
    bool opened = opening_run(state_dir, &request->user, &opening, error) &&
                  senders_sort(state_dir, &request->user.public, key, error);
    reading_key_free(key);
    return opened;
}

static bool turn_on(struct private_request *request, struct error *error)
{
    if (!unlock(request, error))
        return false;
    bool resumed =
        request->reader.started && key_equal(&request->reader.owner, &request->user.public);
    if (!(resumed ? reading_key_want_mail(request->config->state_dir, true, error)
                  : start(request, error)))
        return false;
    if (open_waiting(request, error) && show(request, error))
        return true;
    return error_wrap(error, "private mail is on (\"private password\" gives a password), but");
}

static bool turn_off(struct private_request *request, struct error *error)
{
    const char *state_dir = request->config->state_dir;
    if (request->reader.started)
        return reading_key_want_mail(state_dir, false, error) && show(request, error);
    struct key user;
    enum identity_status status = identity_public(state_dir, IDENTITY_AUTHOR, &user, error);
    return (status == IDENTITY_FOUND ? key_groups_decline_inbox(state_dir, &user, error)
                                     : status != IDENTITY_FAILED) &&
           show(request, error);
}

static bool renew_password(struct private_request *request, struct error *error)
{
    const struct config *config = request->config;
    if (request->reader.started)
        return unlock(request, error) && set_password(request, request->reader.wants_mail, error) &&
               show(request, error);
    if (config->reader_password_file)
        return error_set(error, EX_CONFIG, "the password is the one in %s; change it there",
                         config->reader_password_file);
    make_password(&request->password);
    return password_store(config->state_dir, secret_span(&request->password), error) &&
           show(request, error);
}

static bool open_now(struct private_request *request, struct error *error)
{
    return unlock(request, error) && open_waiting(request, error) && show(request, error);
}

static bool find_message(const char *state_dir, const struct msgid *id, struct mail *mail,
                         struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool found = spool && mail_find(spool, id, mail) && mail->state != MAIL_DELETED;
    return spool && spool_close(spool, error) &&
           (found || error_set(error, EX_DATAERR, "%s is not a private message that is held",
                               msgid_format(id).text));
}

/* The cancel is queued first: after a crash in between, the command can be given again. */
static bool delete_message(struct private_request *request, struct error *error)
{
    const char *state_dir = request->config->state_dir;
    struct msgid id;
    struct mail mail;
    struct draft_receipt receipt = {0};
    if (!output_read_id(request->run->args[1], &id, error) ||
        !find_message(state_dir, &id, &mail, error))
        return false;
    char *cancel =
        mem_printf("Newsgroups: %s\r\nControl: cancel %s\r\n\r\n",
                   group_id_make("inbox", &request->reader.owner).text, msgid_format(&id).text);
    bool queued = mail.origin != MAIL_RECEIVED ||
                  draft_queue(request->config, &kind_mail_cancel, span_of(cancel), &receipt, error);
    free(cancel);
    size_t room = (size_t)4 * ARTICLE_MAX;
    struct spool *spool = queued ? spool_open_to_shrink(state_dir, &room, error) : NULL;
    if (spool && mail_find(spool, &id, &mail))
        mail_delete(spool, &mail);
    if (!spool || !spool_close(spool, error) || !budget_sweep(request->config, error))
        return false;
    if (request->run->json)
        output_json(json_pack("{ss so}", "deleted", msgid_format(&id).text, "draft",
                              receipt.number ? json_integer(receipt.number) : json_null()));
    else
        printf("Deleted here%s.\n", receipt.number ? "; the next push deletes it on the nodes"
                                    : mail.origin == MAIL_NOTICE ? ""
                                                                 : "; its recipient still has it");
    return true;
}

static bool dispatch(struct private_request *request, struct error *error)
{
    static const struct {
        const char *name;
        bool (*run)(struct private_request *request, struct error *error);
        size_t arg_count;
        bool needs_start;
    } actions[] = {{"on", turn_on, 1, false},   {"off", turn_off, 1, false},
                   {"status", show, 1, false},  {"password", renew_password, 1, false},
                   {"open", open_now, 1, true}, {"delete", delete_message, 2, true}};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(request->run->args[0], actions[i].name) != 0 ||
            request->run->arg_count != actions[i].arg_count)
            continue;
        return reading_key_state(request->config->state_dir, &request->reader, error) &&
               (!actions[i].needs_start || reading_key_require(&request->reader, error)) &&
               actions[i].run(request, error);
    }
    return error_set(error, EX_USAGE,
                     "\"private\" takes on, off, status, password, open or delete ID");
}

static bool run_action(struct invocation *run, struct error *error)
{
    struct private_request request = {.run = run, .config = &run->config};
    bool done = dispatch(&request, error);
    key_pair_wipe(&request.user);
    secret_free(&request.password);
    return done;
}

const struct program ctl_private = {
    CTL_PROGRAM,
    "private",
    "on | off | status | password | open | delete ID",
    "Looks after private mail and closed groups.",
    "on starts them and prints the newsreader's password, unless it has one.\n"
    "password makes a new one, which also serves for unseen-serve --tls, and needs no key.\n"
    "open opens what a pull without the passphrase has left. off stops asking for mail.",
    .min_args = 1,
    .max_args = 2,
    .has_json = true,
    .run = run_action};
