#include "private/mailbox.h"

#include "article/build.h"
#include "article/emoji.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/parallel.h"
#include "choices/choices.h"
#include "people/claims.h"
#include "people/own_name.h"
#include "private/inner.h"
#include "private/plain.h"
#include "private/rejections.h"
#include "private/sealed.h"
#include "spool/file_uses.h"

#include <inttypes.h>
#include <sodium.h>

#define SEEN_FORMAT "unseen-mail-seen 1 "

enum { BATCH_MESSAGES = 1024, BATCH_OCTETS = 4 << 20, ROW_OCTETS = 1024, UNREADABLE_DAYS = 90 };

/* A message as it is to be stored. */
struct filing {
    struct buf encrypted; /* empty if it is unreadable */
    enum mail_list list;
    bool is_reaction;
    struct msgid target;
    bool encloses_post;
    struct msgid post;
    struct key sender;
    struct buf rejection; /* the subject, if a proven sender turns down a submission */
    struct buf refusal;   /* the subject, if a proven sender refuses a name */
    int64_t date;
    bool tells_of_share;
    struct msgid share;
    struct buf references;  /* if its sender is proven */
    struct buf certificate; /* the body, if the message says that it is one */
};

struct waiting {
    struct mail mail;
    struct buf original;
    struct filing filing;
};

struct mailbox_batch {
    struct box_key user;
    const struct reading_key *key;
    struct choices choices;
    struct waiting *items;
    size_t count, octets;
};

static enum mail_list list_for(const struct article *message)
{
    if (message->kind == KIND_REACTION || plain_has_type(message, "application/x-unseenet-profile"))
        return MAIL_UNLISTED;
    return plain_has_type(message, "message/unseenet")                 ? MAIL_SUBMISSIONS
           : plain_has_type(message, "application/x-unseenet-notices") ? MAIL_BUNDLES
                                                                       : MAIL_MESSAGES;
}

static struct filing filing_of(struct span text, const struct reading_key *key)
{
    struct filing filing = {0};
    struct article message;
    if (!plain_parse(text, &message))
        return filing;
    filing.sender = message.author;
    if (message.author_key.len)
        buf_add(&filing.references, message.references);
    if (message.author_key.len && rejections_is_subject(message.subject))
        buf_add(&filing.rejection, message.subject);
    if (message.author_key.len && claims_is_refusal(message.subject))
        buf_add(&filing.refusal, message.subject);
    filing.date = message.date;
    filing.list = list_for(&message);
    struct article post;
    filing.encloses_post =
        filing.list == MAIL_SUBMISSIONS && verdict_ok(article_parse(message.body, &post));
    if (filing.encloses_post)
        filing.post = post.id;
    filing.is_reaction = message.kind == KIND_REACTION && message.author_key.len &&
                         msgid_parse(article_parent(&message), &filing.target) &&
                         message.reaction.data &&
                         (!message.reaction.len || emoji_is_one(message.reaction));
    if (plain_has_type(&message, "application/x-unseenet-name-certificate"))
        buf_add(&filing.certificate, span_trim(message.body));
    filing.tells_of_share = plain_has_type(&message, "text/x-unseenet-share") &&
                            msgid_parse(article_header(&message, "Shared-As"), &filing.share);
    reading_key_encrypt(&filing.encrypted, text, key);
    return filing;
}

static void free_filing(struct filing *filing)
{
    buf_free(&filing->encrypted);
    buf_free(&filing->references);
    buf_free(&filing->certificate);
    buf_free(&filing->rejection);
    buf_free(&filing->refusal);
}

static void file(struct spool *spool, struct mail *mail, const struct filing *filing)
{
    if (!filing->encrypted.len) {
        mail_set_unreadable(spool, mail);
        return;
    }
    /* If the share has come, it stands in local.replies, or else its notice is false. */
    bool is_needless =
        filing->tells_of_share && articles_find(spool, &filing->share, &(struct entry){0});
    mail_set_opened(spool, mail, is_needless ? MAIL_UNLISTED : filing->list,
                    buf_span(&filing->encrypted));
    if (filing->is_reaction)
        mail_add_reaction(spool, &filing->target, &mail->id);
    if (filing->encloses_post)
        mail_set_value(spool, msgid_format(&filing->post).text, 1);
    if (filing->refusal.len)
        claims_note_letter(spool, &filing->sender, buf_span(&filing->refusal), filing->date);
    struct certificate certificate;
    if (filing->certificate.len && certificate_parse(buf_span(&filing->certificate), &certificate))
        own_name_take_renewal(spool, &certificate);
}

bool mailbox_was_submitted(struct spool *spool, const struct msgid *post)
{
    return mail_value(spool, msgid_format(post).text) != 0;
}

/* Adds nothing if it cannot be opened, is malformed, or names a sender who did not sign it. */
static void add_received(struct buf *text, struct span original, const struct box_key *user)
{
    struct article outer, inner;
    struct buf opened = {0};
    if (verdict_ok(article_parse(original, &outer)) && sealed_open(&opened, &outer, user) &&
        inner_parse(buf_span(&opened), &inner)) {
        struct key sender;
        enum inner_sender found = inner_verify(&inner, &outer, &sender);
        if (found != INNER_FORGED)
            plain_add(text, &outer, &inner, found == INNER_SIGNED ? &sender : NULL);
    }
    buf_free(&opened);
}

static void open_one(void *context, size_t index)
{
    const struct mailbox_batch *batch = context;
    struct waiting *item = &batch->items[index];
    struct buf text = {0}, sent = {0};
    struct span original = buf_span(&item->original);
    if (item->mail.origin == MAIL_SENT && reading_key_open(&sent, original, batch->key))
        original = buf_span(&sent);
    if (item->mail.origin != MAIL_IMPORTED)
        add_received(&text, original, &batch->user);
    else if (!box_open(&text, original, &batch->user))
        buf_free(&text);
    buf_free(&sent);
    item->filing = filing_of(buf_span(&text), batch->key);
    buf_free(&text);
}

static bool load_batch(const char *state_dir, struct mailbox_batch *batch, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct msgid_list ids = {0};
    mail_oldest(spool, MAIL_WAITING, BATCH_MESSAGES, &ids);
    for (size_t i = 0; i < ids.count && batch->octets < BATCH_OCTETS; i++) {
        struct waiting item = {0};
        if (!mail_find(spool, &ids.items[i], &item.mail))
            continue;
        buf_add(&item.original, mail_original(spool, &item.mail.id));
        batch->octets += item.original.len + ROW_OCTETS;
        batch->items[batch->count++] = item;
    }
    free(ids.items);
    return spool_close(spool, error);
}

static void note_lacking(struct spool *spool, const struct filing *filing,
                         struct mailbox_tally *tally)
{
    struct msgid id;
    for (struct span rest = buf_span(&filing->references), word;
         tally->lacking_count < MAILBOX_MOST_LACKING && span_next_word(&rest, &word);)
        if (msgid_parse(word, &id) && !mail_find(spool, &id, &(struct mail){0}) &&
            !articles_find(spool, &id, &(struct entry){0}) &&
            !msgid_list_has(&(struct msgid_list){tally->lacking, tally->lacking_count}, &id))
            tally->lacking[tally->lacking_count++] = id;
}

static bool store_batch(const char *state_dir, const struct mailbox_batch *batch,
                        struct mailbox_tally *tally, struct error *error)
{
    struct spool *spool = spool_open_to_write(state_dir, batch->octets, error);
    if (!spool)
        return false;
    struct mailbox_tally after = *tally;
    for (size_t i = 0; i < batch->count; i++) {
        /* Another process may have opened or deleted it meanwhile. */
        struct mail mail;
        if (!mail_find(spool, &batch->items[i].mail.id, &mail) || mail.state != MAIL_WAITING)
            continue;
        const struct filing *filing = &batch->items[i].filing;
        mail.unwanted = choices_get(&batch->choices, CHOICE_IGNORED_KEYS,
                                    key_fingerprint(&filing->sender).text) != NULL;
        file(spool, &mail, filing);
        if (mail.origin == MAIL_RECEIVED)
            rejections_tell(spool, &mail.id, &filing->sender, buf_span(&filing->rejection));
        if (mail.origin == MAIL_RECEIVED && !mail.unwanted)
            note_lacking(spool, filing, &after);
        after.unreadable += mail.state == MAIL_UNREADABLE;
        after.messages +=
            mail.list == MAIL_MESSAGES && mail.origin == MAIL_RECEIVED && !mail.unwanted;
    }
    if (!spool_close(spool, error))
        return false;
    *tally = after;
    return true;
}

static void empty_batch(struct mailbox_batch *batch)
{
    for (; batch->count; batch->count--) {
        buf_free(&batch->items[batch->count - 1].original);
        free_filing(&batch->items[batch->count - 1].filing);
    }
    batch->octets = 0;
}

static bool find_old_noise(struct spool *spool, struct mail *mail)
{
    struct msgid_list oldest = {0};
    mail_oldest(spool, MAIL_UNREADABLE, 1, &oldest);
    bool found = oldest.count && mail_find(spool, oldest.items, mail) &&
                 mail->arrived < clock_now() - UNREADABLE_DAYS * DAY;
    free(oldest.items);
    return found;
}

static bool drop_old_noise(const char *state_dir, struct error *error)
{
    struct mail mail;
    struct spool *spool = spool_open_to_read(state_dir, error);
    bool more = spool && find_old_noise(spool, &mail);
    while (spool && spool_close(spool, error)) {
        if (!more)
            return true;
        size_t room = BATCH_OCTETS, freed = 0;
        spool = spool_open_to_shrink(state_dir, &room, error);
        while (spool && (more = find_old_noise(spool, &mail)) && freed <= room) {
            freed += mail_original(spool, &mail.id).len + ROW_OCTETS;
            mail_forget(spool, &mail);
        }
    }
    return false;
}

bool mailbox_open_waiting(const char *state_dir, const struct key_pair *user,
                          struct mailbox_tally *tally, struct error *error)
{
    struct reading_key *key = reading_key_of(user);
    struct mailbox_batch batch = {.key = key,
                                  .items = mem_alloc(BATCH_MESSAGES, sizeof *batch.items)};
    box_key_of(&batch.user, user);
    bool sound = choices_load(&batch.choices, state_dir, error);
    while (sound && (sound = load_batch(state_dir, &batch, error)) && batch.count) {
        parallel_for(batch.count, open_one, &batch);
        if (!(sound = store_batch(state_dir, &batch, tally, error)))
            break;
        empty_batch(&batch);
    }
    empty_batch(&batch);
    free(batch.items);
    choices_free(&batch.choices);
    sodium_memzero(&batch.user, sizeof batch.user);
    reading_key_free(key);
    return sound && drop_old_noise(state_dir, error);
}

bool mailbox_keep_sent(const char *state_dir, const struct key_pair *user,
                       const struct article *outer, const struct article *inner,
                       struct error *error)
{
    struct spool *spool = spool_open_to_write(state_dir, 2 * outer->raw.len + ROW_OCTETS, error);
    if (!spool)
        return false;
    struct mail mail;
    if (!mail_find(spool, &outer->id, &mail)) {
        struct reading_key *key = reading_key_of(user);
        struct buf text = {0}, original = {0};
        plain_add(&text, outer, inner, &user->public);
        struct filing filing = filing_of(buf_span(&text), key);
        bool to_self = span_is(outer->group, group_id_make("inbox", &user->public).text);
        reading_key_encrypt(&original, outer->raw, key);
        mail = mail_add(spool, &outer->id, to_self ? MAIL_RECEIVED : MAIL_SENT,
                        to_self ? outer->raw : buf_span(&original), clock_now());
        file_uses_add(spool, FILE_USE_MAIL, outer);
        file(spool, &mail, &filing);
        free_filing(&filing);
        buf_free(&text);
        buf_free(&original);
        reading_key_free(key);
    }
    return spool_close(spool, error);
}

/* Claims, submissions and notices are sent for the user, and are no letters. */
static bool is_letter_of(const struct key *user, const struct article *outer,
                         const struct article *inner)
{
    struct key sender;
    return inner_verify(inner, outer, &sender) == INNER_SIGNED && key_equal(&sender, user) &&
           !plain_has_type(inner, "application/") && !plain_has_type(inner, "message/");
}

bool mailbox_keep_if_sent(const char *state_dir, const struct key_pair *user,
                          const struct article *outer, bool *kept, struct error *error)
{
    struct box_key box;
    struct buf opened = {0};
    struct article inner;
    box_key_of(&box, user);
    *kept = outer->kind == KIND_ENCRYPTED && group_id_named(outer->group, "inbox") &&
            sealed_open(&opened, outer, &box) && inner_parse(buf_span(&opened), &inner) &&
            is_letter_of(&user->public, outer, &inner);
    sodium_memzero(&box, sizeof box);
    bool sound = true;
    if (*kept) {
        struct spool *spool = spool_open_to_read(state_dir, error);
        *kept = spool && !mail_find(spool, &outer->id, &(struct mail){0});
        sound = spool && spool_close(spool, error) &&
                (!*kept || mailbox_keep_sent(state_dir, user, outer, &inner, error));
    }
    buf_free(&opened);
    return sound;
}

void mailbox_add_notice(struct spool *spool, const struct reading_state *reader,
                        const struct notice *notice)
{
    struct buf text = {0}, sealed = {0};
    struct msgid id = notice->id;
    struct mail mail;
    notices_add_article(&text, notice, &id);
    reading_key_seal(&sealed, buf_span(&text), reader);
    if (mail_find(spool, &id, &mail))
        mail_forget(spool, &mail);
    mail = mail_add(spool, &id, MAIL_NOTICE, SPAN(""), clock_now());
    mail_set_opened(spool, &mail, MAIL_MESSAGES, buf_span(&sealed));
    buf_free(&text);
    buf_free(&sealed);
}

bool mailbox_load(struct spool *spool, const struct reading_key *key, const struct msgid *id,
                  struct held *held)
{
    *held = (struct held){0};
    return key && plain_open(held, mail_opened(spool, id), key);
}

/* A message has two parties, and its sender's own reaction does not count. */
static bool is_from_recipient(const struct article *reaction, const struct article *message)
{
    return group_id_belongs_to(message->group, &reaction->author) &&
           !key_equal(&reaction->author, &message->author);
}

static bool is_later(const struct article *a, const struct article *b)
{
    return a->date != b->date ? a->date > b->date : msgid_compare(&a->id, &b->id) > 0;
}

/* UN-RFC 0048 section 4.3.1: the latest of those that no other names in Supersedes. */
bool mailbox_load_reaction(struct spool *spool, const struct reading_key *key,
                           const struct article *message, struct held *reaction)
{
    struct msgid_list all = {0}, valid = {0}, replaced = {0};
    *reaction = (struct held){0};
    mail_reactions(spool, &message->id, &all);
    for (size_t i = 0; i < all.count; i++) {
        struct held held;
        if (mailbox_load(spool, key, &all.items[i], &held) &&
            is_from_recipient(&held.article, message)) {
            msgid_list_add(&valid, all.items[i]);
            for (struct span word; span_next_word(&held.article.supersedes, &word);)
                msgid_list_add(&replaced, msgid_of(word));
        }
        articles_release(&held);
    }
    for (size_t i = 0; i < valid.count; i++) {
        struct held held = {0};
        if (!msgid_list_has(&replaced, &valid.items[i]) &&
            mailbox_load(spool, key, &valid.items[i], &held) &&
            (!reaction->raw.len || is_later(&held.article, &reaction->article))) {
            articles_release(reaction);
            *reaction = held;
        } else {
            articles_release(&held);
        }
    }
    free(all.items);
    free(valid.items);
    free(replaced.items);
    return reaction->raw.len > 0;
}

struct mailbox_manifest mailbox_manifest(struct spool *spool)
{
    return (struct mailbox_manifest){mail_value(spool, "serial"), mail_value(spool, "expires"),
                                     mail_value(spool, "lacks pdf")};
}

struct mailbox_manifest mailbox_manifest_of(const struct manifest *manifest)
{
    json_t *pictures = json_pack("{si s[s]}", "max_size", 4 << 20, "types", "image/*");
    bool lacks_pdf = manifest->retention_days == MAILBOX_RETENTION_DAYS &&
                     json_equal(json_object_get(manifest->json, "attachments"), pictures);
    json_decref(pictures);
    return (struct mailbox_manifest){manifest->serial, manifest->expires, lacks_pdf};
}

bool mailbox_note_manifest(const char *state_dir, struct mailbox_manifest seen, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    struct mailbox_manifest known = mailbox_manifest(spool);
    if (!spool_close(spool, error))
        return false;
    if (seen.serial <= known.serial && seen.expires == known.expires &&
        seen.lacks_pdf == known.lacks_pdf)
        return true;
    if (!(spool = spool_open_to_write(state_dir, ROW_OCTETS, error)))
        return false;
    mail_set_value(spool, "serial", seen.serial > known.serial ? seen.serial : known.serial);
    mail_set_value(spool, "expires", seen.expires);
    mail_set_value(spool, "lacks pdf", seen.lacks_pdf);
    return spool_close(spool, error);
}

uint64_t mailbox_files_waiting(struct spool *spool)
{
    return (uint64_t)mail_value(spool, "files waiting");
}

bool mailbox_note_files_waiting(const char *state_dir, uint64_t count, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    uint64_t known = spool ? mailbox_files_waiting(spool) : 0;
    if (!spool || !spool_close(spool, error))
        return false;
    if (count == known)
        return true;
    if ((spool = spool_open_to_write(state_dir, ROW_OCTETS, error)))
        mail_set_value(spool, "files waiting", (int64_t)count);
    return spool && spool_close(spool, error);
}

static struct path seen_path(const char *state_dir)
{
    return path_make("%s/mail-seen", state_dir);
}

uint32_t mailbox_seen(const char *state_dir)
{
    struct path path = seen_path(state_dir);
    struct buf contents = {0};
    struct error ignored;
    uint64_t number;
    bool known = file_read(path.text, ROW_OCTETS, &contents, &ignored) == FILE_READ;
    struct span text = span_trim(buf_span(&contents));
    known = known && span_eat(&text, SEEN_FORMAT) && span_to_number(text, UINT32_MAX, &number);
    buf_free(&contents);
    return known ? (uint32_t)number : 0;
}

bool mailbox_note_seen(const char *state_dir, uint32_t number, struct error *error)
{
    if (number <= mailbox_seen(state_dir))
        return true;
    struct path path = seen_path(state_dir);
    char *text = mem_printf(SEEN_FORMAT "%" PRIu32 "\n", number);
    bool noted = file_replace(path.text, span_of(text), error);
    free(text);
    return noted;
}

uint32_t mailbox_count_new(struct spool *spool, uint32_t seen)
{
    uint32_t count = 0;
    for (struct mail mail = {.number = seen};
         mail.number < UINT32_MAX &&
         mail_seek(spool, MAIL_MESSAGES, mail.number + 1, false, &mail);)
        count += (mail.origin == MAIL_RECEIVED && !mail.unwanted) || mail.origin == MAIL_NOTICE;
    return count;
}
