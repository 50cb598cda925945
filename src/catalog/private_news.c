#include "catalog/private_news.h"

#include "render/local.h"
#include "spool/mail.h"

bool private_news_start(struct private_news *news, const char *state_dir, struct error *error)
{
    struct spool *spool = spool_open_to_read(state_dir, error);
    if (!spool)
        return false;
    *news = (struct private_news){.last_mail = mail_list_high(spool, MAIL_MESSAGES),
                                  .last_submission = mail_list_high(spool, MAIL_SUBMISSIONS)};
    return spool_close(spool, error);
}

/* How many articles after that number are shown, other than letters and the leaf's notices. */
static uint64_t count_posts(struct local_reader *reader, const struct local_group *group,
                            uint32_t after)
{
    uint64_t count = 0;
    for (struct local_ref ref = {.number = after};
         group->seek(reader, ref.number + 1, false, &ref);) {
        struct view view = {0};
        count += group->view(reader, &ref, &view) && !view.is_mail;
        view_release(&view);
    }
    return count;
}

bool private_news_count(struct private_news *news, const struct config *config,
                        const struct log *log, const struct key_pair *user, struct error *error)
{
    struct viewer viewer;
    struct local_reader reader = {.viewer = &viewer};
    struct reading_key *key = reading_key_of(user);
    if (viewer_load(&viewer, config, log, error))
        reader.spool = spool_open_to_read(config->state_dir, error);
    viewer.reading_key = key;
    if (reader.spool) {
        news->replies = count_posts(&reader, &local_mail, news->last_mail);
        news->submissions = count_posts(&reader, &local_queue, news->last_submission);
    }
    bool sound = reader.spool && spool_close(reader.spool, error);
    sound = local_end(&reader, error) && sound;
    viewer_free(&viewer);
    reading_key_free(key);
    return sound;
}
