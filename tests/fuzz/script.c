#include "script.h"

#include "article/canonical.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "crypto/postage.h"
#include "fuzz.h"

/* The least that any article owes. */
enum { STAMP_BITS = 12 };

static size_t take_letter(struct span *text)
{
    return (uint8_t)(fuzz_take_octet(text) - 'a') % (size_t)SCRIPT_LETTERS;
}

static int64_t time_of(const struct script *script, size_t age)
{
    return script->today - (int64_t)(age * age) * DAY;
}

static void add_placeholder(struct buf *out, const struct script *script, int sort, size_t which)
{
    const struct key *key = &script->signers[which % SCRIPT_SIGNERS].public;
    const struct script_entry *entry = &script->entries[which];
    char base32[BASE32_LENGTH(HASH_SIZE) + 1];
    encoding_to_base32(entry->body_hash.octets, HASH_SIZE, base32);
    if (sort == 'K')
        buf_add_text(out, key_format(key).text);
    else if (sort == 'F')
        buf_add_text(out, key_fingerprint(key).text);
    else if (sort == 'T')
        buf_add_text(out, clock_format_iso(time_of(script, which)).text);
    else if (sort == 'U')
        buf_add_text(out, clock_format_iso(2 * script->today - time_of(script, which)).text);
    else if (sort == 'I')
        buf_add_text(out, msgid_format(&entry->id).text);
    else if (sort == 'H')
        encoding_add_base64(out, &entry->body_hash, HASH_SIZE);
    else if (sort == 'C')
        buf_add(out, span_make(base32, FINGERPRINT_LENGTH));
    else
        buf_add_char(out, '$');
}

static void add_expanded(struct buf *out, const struct script *script, struct span text)
{
    while (text.len) {
        uint8_t octet = fuzz_take_octet(&text);
        if (octet == '$') {
            uint8_t sort = fuzz_take_octet(&text);
            add_placeholder(out, script, sort, take_letter(&text));
        } else if (octet == '\n') {
            buf_add_text(out, "\r\n");
        } else {
            buf_add_char(out, (char)octet);
        }
    }
}

/* It is needed before the headers are expanded, since a council's genesis names its own group. */
static struct hash hash_body(const struct script *script, struct span text)
{
    struct span line;
    struct buf body = {0};
    while (span_next_line(&text, &line) && line.len)
        continue;
    add_expanded(&body, script, span_trim(text));
    struct hash hash = hash_labelled("UNSEENET-COUNCIL-1", buf_span(&body), SPAN(""));
    buf_free(&body);
    return hash;
}

static struct signature add_signature(struct buf *head, const char *name, const struct key_pair *by,
                                      const char *purpose, struct span message)
{
    struct signature signature = key_sign(by, purpose, message);
    buf_printf(head, "%s: ", name);
    key_add_signature(head, &signature);
    buf_add_text(head, "\r\n");
    return signature;
}

static void add_approval(struct buf *head, const struct script *script, struct span group,
                         const struct msgid *id)
{
    struct buf message = {0};
    buf_add(&message, group);
    buf_add_char(&message, '\0');
    buf_add_text(&message, msgid_format(id).text);
    add_signature(head, "Approval", script->signers, "UNSEENET-APPROVAL-1", buf_span(&message));
    buf_free(&message);
}

/* The headers that are not signed go first, so that the rest stays as the fuzzer left it. */
static void sign(const struct script *script, struct script_entry *entry,
                 const struct key_pair *author, const struct article *draft)
{
    struct buf canonical = {0}, *raw = &entry->raw;
    canonical_add(&canonical, draft);
    struct span signed_form = buf_span(&canonical);
    struct hash digest = hash_of(signed_form);
    struct signature signature =
        add_signature(raw, "Signature", author, CANONICAL_PURPOSE, signed_form);
    entry->id = canonical_id(signed_form, &signature);
    if (draft->encrypted.data)
        add_signature(raw, "Member-Signature", &script->signers[SCRIPT_SIGNERS - 1],
                      "UNSEENET-MEMBER-1", signed_form);
    if (article_header(draft, "Approved-By").data)
        add_approval(raw, script, draft->group, &entry->id);
    buf_printf(raw, "Message-ID: %s\r\nProof-Of-Work: ", msgid_format(&entry->id).text);
    postage_mint(raw, &digest, STAMP_BITS);
    buf_add_text(raw, "\r\n");
    buf_add(raw, draft->raw);
    buf_free(&canonical);
}

static void add_entry(struct script *script, struct span text)
{
    struct script_entry *entry = &script->entries[script->count++];
    const struct key_pair *author = &script->signers[take_letter(&text) % SCRIPT_SIGNERS];
    entry->arrival = take_letter(&text);
    int64_t date = time_of(script, take_letter(&text));
    entry->body_hash = hash_body(script, text);
    struct buf raw = {0};
    struct article draft;
    buf_printf(&raw, "Unseenet-Version: 1\r\nDate: %s\r\nAuthor-Key: %s\r\n",
               clock_format_header(date).text, key_format(&author->public).text);
    add_expanded(&raw, script, text);
    if (verdict_ok(article_split(buf_span(&raw), &draft)))
        sign(script, entry, author, &draft);
    buf_free(&raw);
}

void script_sign(struct script *script, struct span text)
{
    *script = (struct script){.today = clock_now() / DAY * DAY};
    for (size_t i = 0; i < SCRIPT_SIGNERS; i++)
        key_pair_from_seed(&script->signers[i], (const uint8_t[KEY_SEED_SIZE]){(uint8_t)i});
    for (struct span entry;
         text.len && script->count < SCRIPT_LETTERS && span_next_field(&text, '\f', &entry);)
        add_entry(script, entry);
}

void script_free(struct script *script)
{
    for (size_t i = 0; i < script->count; i++)
        buf_free(&script->entries[i].raw);
}
