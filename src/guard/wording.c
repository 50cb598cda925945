#include "guard/wording.h"

#include "base/fold.h"
#include "base/text.h"

#include <utf8proc.h>

/* Each word is case-folded, and stands between spaces. */
static const char verbs[] =
    " wrote writes schrieb schreibt écrit écrivait escribió escreveu scritto scrisse schreef skrev "
    "skriver skreiv skrifaði kirjoitti kirjutas pisze napisał napisała napsal napísal napisao "
    "napisal írta scris rašė rakstīja escrit escriure escribiu idatzi yazdı έγραψε пишет писал "
    "писала написал написала пише написав написа كتب כתב נכתב نوشته نوشت लिखा menulis viết "
    "เขียนว่า 写道 寫道 さんは書きました は書きました のメール 작성 쓴 ";

static const char fillers[] =
    " on at in the of by you said says article message quoting news am um den uhr le à a el las la "
    "los de en em às as ha il giorno alle ore op om het volgende geschreven kl klo klokken klockan "
    "på i dag w dniu o dne dňa v dana u je keltezéssel pe va tarihinde şunu στισ ο η г в о у на а "
    "في ב בתאריך מאת יום در است को ने pada pukul vào lúc đã เมื่อ เวลา น 在 于 於 에 이 가 글 님이 "
    "日 m d ";

/* Months are needed only where they can come before the numbers. */
static const char calendar[] =
    " today yesterday heute gestern hier hoy ayer pm p 分 秒 분 초 μ π 上午 下午 午前 午後 오전 "
    "오후 ص م "
    "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday "
    "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july "
    "august september october november december "
    "mo di mi do fr sa so montag dienstag mittwoch donnerstag freitag samstag sonntag "
    "lun mer jeu ven sam dim lundi mardi mercredi jeudi vendredi samedi dimanche "
    "mié jue vie sáb dom lunes martes miércoles jueves viernes sábado domingo "
    "seg ter qua qui sex segunda terça quarta quinta sexta feira "
    "gio sab lunedì martedì mercoledì giovedì venerdì sabato domenica "
    "ma wo vr za zo maandag dinsdag woensdag donderdag vrijdag zaterdag zondag "
    "mandag tirsdag onsdag torsdag fredag lørdag søndag måndag tisdag lördag söndag "
    "пн вт ср чт пт сб вс понедельник вторник среда четверг пятница суббота воскресенье ";

static bool is_listed(const char *list, struct span word)
{
    struct buf key = {0};
    buf_add_char(&key, ' ');
    fold_add(&key, word);
    buf_add_char(&key, ' ');
    bool listed = strstr(list, buf_text(&key)) != NULL;
    buf_free(&key);
    return listed;
}

enum sort { SORT_GAP, SORT_LETTER, SORT_OTHER };

static enum sort take_character(struct span *rest)
{
    int32_t code;
    if (!text_next(rest, &code) || code < 0)
        return SORT_OTHER;
    switch (*utf8proc_category_string(code)) {
    case 'L':
    case 'M':
        return SORT_LETTER;
    case 'N':
        return SORT_OTHER;
    case 'S':
        return code < 0x80 ? SORT_GAP : SORT_OTHER;
    default:
        return code == '!' || code == '?' ? SORT_OTHER : SORT_GAP;
    }
}

/* Takes a run of letters, or one of digits and symbols. */
static bool next_word(struct span *rest, struct span *word)
{
    enum sort sort = SORT_GAP;
    while (rest->len && sort == SORT_GAP) {
        *word = *rest;
        sort = take_character(rest);
    }
    for (struct span after = *rest; after.len && take_character(&after) == sort;)
        *rest = after;
    if (sort != SORT_GAP)
        word->len -= rest->len;
    return sort != SORT_GAP;
}

/* Scripts without spaces count a word for every three characters. */
static size_t count_as_words(struct span word)
{
    enum { FIRST_IDEOGRAPH = 0x3040, FIRST_HANGUL = 0xAC00, THAI = 0xE00, THAI_END = 0xF00 };
    size_t length = text_length(word);
    int32_t code;
    text_next(&word, &code);
    bool unspaced =
        (code >= FIRST_IDEOGRAPH && code < FIRST_HANGUL) || (code >= THAI && code < THAI_END);
    return unspaced && length > 3 ? length / 3 : 1;
}

struct wording wording_of(struct span line)
{
    struct wording wording = {0};
    for (struct span word; next_word(&line, &word);) {
        bool is_verb = is_listed(verbs, word);
        wording.says_wrote |= is_verb;
        wording.has_year |= word.len == 4 && span_only(word, "0123456789");
        if (is_verb || is_listed(fillers, word) || is_listed(calendar, word))
            wording.stock++;
        else
            wording.own += count_as_words(word);
    }
    return wording;
}

void wording_widen_date(struct span line, size_t *start, size_t *end)
{
    size_t run = *start;
    struct span word;
    for (struct span rest = span_head(line, *start); next_word(&rest, &word);)
        if (!is_listed(calendar, word))
            run = *start;
        else if (run == *start)
            run = (size_t)(word.data - line.data);
    *start = run;
    for (struct span rest = span_skip(line, *end);
         next_word(&rest, &word) && is_listed(calendar, word);)
        *end = line.len - rest.len;
}
