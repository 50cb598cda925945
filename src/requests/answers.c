#include "requests/answers.h"

#include "article/json.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/stored.h"
#include "base/text.h"
#include "outbox/restored.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define PRIVATE_ENDING ".private"

enum { KEPT = 100, SUBJECT_CHARACTERS = 200, TEXT_CHARACTERS = 1 << 20 };

static const struct stored_format format = {"version", 1, 16 << 20, "remove it"};

static struct path path_of(const char *state_dir, struct answer_item item)
{
    return path_make("%s/answers/%" PRIu32 "%s", state_dir, item.number,
                     item.is_private ? PRIVATE_ENDING : "");
}

static int compare_items(const void *a, const void *b)
{
    uint32_t first = ((const struct answer_item *)a)->number;
    uint32_t second = ((const struct answer_item *)b)->number;
    return (first > second) - (first < second);
}

static void add_item(struct answer_list *list, struct span name)
{
    bool is_private = span_ends(name, PRIVATE_ENDING);
    uint64_t number;
    name.len -= is_private ? strlen(PRIVATE_ENDING) : 0;
    if (!span_to_number(name, UINT32_MAX - 1, &number) || number <= ANSWERS_HELP_NUMBER)
        return;
    list->items = mem_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (struct answer_item){(uint32_t)number, is_private};
}

bool answers_list(const char *state_dir, struct answer_list *list, struct error *error)
{
    *list = (struct answer_list){0};
    struct path folder = path_make("%s/answers", state_dir);
    struct dirent **names = NULL;
    int count = scandir(folder.text, &names, NULL, NULL);
    bool listed = count >= 0 || errno == ENOENT ||
                  error_system(error, EX_IOERR, "cannot list %s", folder.text);
    for (int i = 0; i < count; i++) {
        add_item(list, span_of(names[i]->d_name));
        free(names[i]);
    }
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_items);
    free(names);
    return listed;
}

static bool store(const char *state_dir, const char *text, bool is_private, struct error *error)
{
    struct answer_list list;
    uint32_t floor;
    if (!restored_number_floor(state_dir, &floor, error) || !answers_list(state_dir, &list, error))
        return false;
    uint32_t last = list.count ? list.items[list.count - 1].number : ANSWERS_HELP_NUMBER;
    struct path path =
        path_of(state_dir, (struct answer_item){(last > floor ? last : floor) + 1, is_private});
    json_t *object =
        mem_checked(json_pack("{sI ss}", "date", (json_int_t)clock_now(), "text", text));
    bool stored = stored_write(path.text, &format, object, error);
    for (size_t i = 0; stored && i + KEPT <= list.count; i++) {
        struct path old = path_of(state_dir, list.items[i]);
        stored = file_remove(old.text, error);
    }
    json_decref(object);
    free(list.items);
    return stored;
}

/* The stored text is the subject on its first line, and then the body. */
bool answers_add(const char *state_dir, struct span command, struct span text, bool is_private,
                 struct error *error)
{
    struct buf whole = {0}, sealed = {0};
    struct span shown = text_head(text, TEXT_CHARACTERS);
    buf_add_text(&whole, "Answer: ");
    text_add_line(&whole, text_head(command, SUBJECT_CHARACTERS));
    buf_add_char(&whole, '\n');
    text_add_lines(&whole, shown, "\n");
    buf_add_text(&whole, shown.len < text.len ? "[The rest is left out.]\n" : "");
    struct path folder = path_make("%s/answers", state_dir);
    int lock =
        (!is_private || reading_key_seal_text(&sealed, buf_span(&whole), state_dir, error)) &&
                file_make_folder(folder.text, error)
            ? lock_run_after(state_dir, "answers", error)
            : -1;
    bool added =
        lock >= 0 && store(state_dir, buf_text(is_private ? &sealed : &whole), is_private, error);
    if (lock >= 0)
        close(lock);
    buf_free(&whole);
    buf_free(&sealed);
    return added;
}

enum file_status answers_load(const char *state_dir, struct answer_item item,
                              const struct reading_key *key, struct answer *answer,
                              struct error *error)
{
    *answer = (struct answer){0};
    struct path path = path_of(state_dir, item);
    json_t *object;
    enum stored_status status = stored_read(path.text, &format, &object, error);
    struct span text = json_member_span(object, "text"), subject;
    struct buf opened = {0};
    if (item.is_private)
        text = reading_key_open_text(&opened, text, key) ? buf_span(&opened) : SPAN("");
    const json_t *date = json_object_get(object, "date");
    /* An answer can be asked for again, so a damaged one is passed over. */
    bool is_sound =
        json_is_within(date, 0, clock_now() + 365 * DAY) && span_next_line(&text, &subject);
    if (is_sound) {
        answer->date = json_integer_value(date);
        text_add_line(&answer->subject, subject);
        text_add_lines(&answer->body, text, "\r\n");
    }
    buf_free(&opened);
    json_decref(object);
    return is_sound ? FILE_READ : status == STORED_FAILED ? FILE_FAILED : FILE_MISSING;
}

void answers_release(struct answer *answer)
{
    buf_free(&answer->subject);
    buf_free(&answer->body);
}
