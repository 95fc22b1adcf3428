/* Each spare column starts out under suspicion of every open role. A cell that the role could not
 * hold clears it of that role. At the end, a role that is left is asked about if the rows also
 * showed that it would change the answer. */
#include "io/spare.h"

#include "base/number.h"
#include "io/times.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

enum { SAMPLE = 16, MOST_ROWS_COMPARED = 1 << 16, LONGEST_COUNT = 7 /* digits */ };

enum {
    ENDS = TD_BIT(TD_TERMINATED_COLUMN),
    CUTS = TD_BIT(TD_TRUNCATED_COLUMN),
    FLAG = ENDS | CUTS,
    EPISODE = TD_BIT(TD_EPISODE_COLUMN),
    STEP = TD_BIT(TD_STEP_COLUMN),
    NEXT = TD_BIT(TD_NEXT_COLUMN),
    WEIGHT = TD_BIT(TD_WEIGHT_COLUMN),
    GAMMA = TD_BIT(TD_GAMMA_COLUMN),
    START = TD_BIT(TD_START_COLUMN),
    ACTION = TD_BIT(TD_ACTION_COLUMN),
    ANY = FLAG | EPISODE | STEP | NEXT | WEIGHT | GAMMA | START | ACTION,
};

/* Any small whole numbers could be counts, and any numbers could set an order. Where the cells
 * cannot tell, a word in the heading decides whether to ask. A ~ stands for any ending. */
static const struct {
    const char *words;
    unsigned hints, rules_out;
} WORDS[] = {
    {"note~ comment~ remark~ description index unnamed td value return", 0, ANY},
    {"timestamp date datetime", STEP, ANY & ~STEP},
    {"t time timestep step turn move frame tick seq~ order day week month period", STEP, 0},
    {"termin~ done end ended ends final last over", ENDS, 0},
    {"trunc~ timeout~ limit cut", CUTS, 0},
    {"ep episode traj~ trial game match session user customer env~ worker seed rep~ run", EPISODE,
     0},
    {"next new prime succ~", NEXT, 0},
    {"count~ weight~ freq~ n w times repeat~ visits share pct percent~ fraction proportion", WEIGHT,
     0},
    {"discount gamma", GAMMA, 0},
    {"start~ initial first reset", START, 0},
};

/* How a row stands to the one before, going by the columns that have roles. */
typedef enum {
    APART,        /* an episode stopped between them */
    GOES_ON,      /* the next state says so */
    SAME_EPISODE, /* only the episode column says so */
    ASSUMED,      /* nothing says so, or otherwise */
} continuity;

/* What a column has held in the episode at hand. */
typedef struct {
    td_name_key key;             /* the last cell, */
    double number, other_number; /* which as a date may read in two ways */
    bool is_set;
    double low, high, length;
} recent;

typedef struct {
    size_t place;
    unsigned suspected, hinted, matters; /* sets of roles */
    recent last;
    VECTOR(recent) paused; /* [episodes], where they are interleaved */

    /* The first few distinct cells. */
    td_name_key keys[SAMPLE];
    const char *texts[SAMPLE];
    size_t sampled;

    /* As a flag: the next states of the rows that it would end or cut. */
    size_t landings[SAMPLE], landing_count;
    bool set_at_end, unset_at_end;

    double sum;
    bool has_blanks, has_numbers, has_fractions, exceeds_one, is_time;
    bool repeats, stays, changes_inside;              /* of its cells */
    bool jumps, stalls, falls, other_falls, has_gaps; /* of its numbers */
    bool differs_from_state, differs_from_last_state;
    td_last_time latest; /* as a time */
    /* As the missing part of the episode's name, it would change just when a name comes back. */
    uint64_t changed_comebacks;
    bool changes_in_run;
} spare;

struct td_spares {
    td_arena *arena;
    const td_columns *columns;
    bool is_table, marks_endings, has_episodes;
    VECTOR(spare) list;
    td_logged last; /* row of the episode at hand, with its state's cell */
    td_name_key last_state;
    VECTOR(td_logged) paused; /* [episodes], where they are interleaved */
    size_t episode;
    bool is_shuffled, has_resumed; /* the second is of the row at hand */
    uint64_t rows, linked_rows, episodes;
    uint64_t comebacks; /* of episodes that had not ended, after rows of others */
    td_names distinct_rows;
    bool has_equal_rows;
};

static bool has_word(const char *words, const char *word, size_t length) {
    for (size_t size = 0; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        const bool is_stem = words[size - 1] == '~';
        if ((is_stem ? length >= size - 1 : length == size) &&
            strncasecmp(words, word, size - is_stem) == 0)
            return true;
    }
    return false;
}

/* Words are parted by anything but letters, and by a capital, as in isDone. */
static void read_heading(spare *s, const char *heading) {
    if (!*td_plain(heading).text || strcmp(heading, TD_ROW_NAMES) == 0) s->suspected = 0;
    bool is_first = true;
    for (const char *word = heading, *end = NULL; *word; word = end > word ? end : word + 1) {
        for (end = word; isalpha((unsigned char)*end) &&
                         !(end > word && isupper((unsigned char)*end) && islower(end[-1]));)
            end++;
        for (size_t i = 0; end > word && i < COUNT_OF(WORDS); i++) {
            if (!has_word(WORDS[i].words, word, (size_t)(end - word))) continue;
            s->hinted |=
                WORDS[i].hints & (is_first ? ~0U : ~(unsigned)STEP); /* not response_time */
            if (is_first) s->suspected &= ~WORDS[i].rules_out;
        }
        is_first &= end == word;
    }
    if (s->hinted & (FLAG | START)) s->hinted &= ~(unsigned)EPISODE; /* as in episode_end */
}

static unsigned open_roles(const td_spares *spares) {
    const td_columns *c = spares->columns;
    unsigned open = ANY & ~c->found;
    if (td_has(c, TD_DONE_COLUMN)) open &= ~(unsigned)ENDS;
    if (td_has(c, TD_ENDING_COLUMN)) open &= ~(unsigned)FLAG;
    if (c->state_kind == TD_PATHS) return open & WEIGHT;
    if (spares->is_table) return open & (FLAG | GAMMA | START | ACTION);
    /* The same numbers may have been used again in each of several runs. */
    open |= EPISODE;
    /* Next states tie each row to the one before, which leaves little for these to settle. */
    if (td_has(c, TD_NEXT_COLUMN) && !spares->has_episodes) open &= ~(unsigned)STEP;
    if (td_has(c, TD_NEXT_COLUMN) && spares->marks_endings) open &= ~(unsigned)EPISODE;
    if (spares->has_episodes || spares->marks_endings) open &= ~(unsigned)START;
    return open & ~(unsigned)ACTION;
}

td_status td_start_spares(td_arena *arena, const td_columns *c, bool is_table, td_spares **result,
                          td_error *error) {
    td_spares spares = {.arena = arena,
                        .columns = c,
                        .is_table = is_table,
                        .marks_endings = c->found & TD_TERMINAL_COLUMNS,
                        .has_episodes = !is_table && c->found & (EPISODE | START),
                        .last = td_no_row};
    for (size_t place = 0; place < c->width; place++) {
        spare s = {.place = place, .suspected = open_roles(&spares)};
        read_heading(&s, c->headings[place]);
        s.suspected &= s.hinted | ~(unsigned)(is_table ? GAMMA | START : GAMMA);
        /* A discount of 0 may stand for an ending, but then it only repeats a marked one. */
        if (s.hinted & GAMMA && spares.marks_endings) s.suspected &= GAMMA;
        if (c->is_spare[place] && s.suspected) PUSH(arena, spares.list, s);
    }
    *result = NULL;
    if (!spares.list.count) return TD_OK;
    ALLOCATE(arena, *result, 1);
    **result = spares;
    return TD_OK;
}

static continuity continuity_of(const td_spares *spares, const td_logged *row) {
    const td_logged *last = &spares->last;
    if (spares->is_table || last->state == TD_NOT_FOUND || last->ending != TD_RUNNING ||
        row->starts_episode)
        return APART;
    if (last->next_state == row->state) return GOES_ON;
    if (spares->has_episodes) return SAME_EPISODE;
    return last->next_state == TD_NOT_FOUND ? ASSUMED : APART;
}

/* An ending and a cut are the same at a state that has no value of its own. */
static void matters_if_live(spare *s, size_t state) {
    size_t i = 0;
    while (i < s->landing_count && s->landings[i] != state) i++;
    if (i == SAMPLE)
        s->matters |= FLAG;
    else if (i == s->landing_count)
        s->landings[s->landing_count++] = state;
}

/* Judges the last row's cell as a flag, now that `after` shows what followed that row. */
static void weigh_flag(const td_spares *spares, spare *s, continuity after) {
    const td_logged *last = &spares->last;
    const bool knows_next = last->next_state != TD_NOT_FOUND, is_set = s->last.is_set;
    const bool is_implied_ending =
        after == APART && spares->has_episodes && !spares->marks_endings && !knows_next;
    if (is_implied_ending) *(is_set ? &s->set_at_end : &s->unset_at_end) = true;
    if (!is_set || last->ending == TD_CUT || (is_implied_ending && !(s->hinted & CUTS))) return;

    if (last->ending == TD_TERMINATED) { /* only `done` can also mean a cut */
        if (td_has(spares->columns, TD_TERMINATED_COLUMN) || !spares->marks_endings) return;
        if (!knows_next && !(s->hinted & CUTS)) return;
    } else if (!spares->is_shuffled && !(s->hinted & FLAG) &&
               (after == SAME_EPISODE ||
                (after == GOES_ON && (spares->marks_endings || spares->has_episodes)))) {
        s->suspected &= ~(unsigned)FLAG; /* the episode plainly goes on */
    }
    if (knows_next)
        matters_if_live(s, last->next_state);
    else
        s->matters |= FLAG;
}

/* Judges the last row's cell, now that `after` shows what followed that row. */
static void look_back(const td_spares *spares, spare *s, continuity after) {
    if (spares->last.state == TD_NOT_FOUND) return;
    if (s->suspected & FLAG) weigh_flag(spares, s, after);
    const td_logged *last = &spares->last;
    if (s->suspected & STEP)
        td_count_at_time(&s->latest, s->last.number,
                         last->ending == TD_TERMINATED                        ? TD_ENDED
                         : after == APART && last->next_state == TD_NOT_FOUND ? TD_CENSORED
                                                                              : TD_GOES_ON,
                         td_steps_in(last));
    if (after != APART) return;
    /* As a next state, it would say where the episode stopped. */
    if (last->ending == TD_RUNNING) s->matters |= NEXT;
    /* An episode's steps are whole numbers with none missing, in whatever order. */
    s->has_gaps |= s->last.length > 0 && s->last.high - s->last.low + 1 != s->last.length;
    s->last.length = 0;
}

static void look_at_number(spare *s, td_field cell, continuity before, bool is_first) {
    recent *last = &s->last;
    double readings[TD_DATE_ORDERS] = {NAN, NAN};
    const bool is_date = td_read_time(cell.text, readings);
    if (!is_date && !td_read_number(cell.text, readings)) {
        /* Counts may have gaps, or be written as 1,200 or 90%. */
        s->suspected &= ~(unsigned)(STEP | GAMMA | (WEIGHT & ~s->hinted));
        s->has_numbers |= isdigit((unsigned char)*cell.text) != 0;
        s->jumps = true;
        return;
    }
    const double number = readings[0], other = is_date ? readings[1] : number;
    s->has_numbers = true;
    s->is_time |= is_date || number >= 1e9; /* seconds since 1970 */
    if (is_date) s->suspected &= STEP;
    if (number < 0 || number > 1) s->suspected &= ~(unsigned)GAMMA;
    if (number > 0 && number < 1) s->matters |= GAMMA;
    if (number < 0 || s->is_time) s->suspected &= ~(unsigned)WEIGHT;
    s->has_fractions |= number != floor(number);
    s->exceeds_one |= number > 1;
    if (s->has_fractions) /* a measurement, unless it is a share */
        s->suspected &= s->hinted | NEXT | (s->is_time ? STEP : 0) | (s->exceeds_one ? 0 : WEIGHT);
    if (!s->has_fractions && cell.length > LONGEST_COUNT)
        s->suspected &= s->hinted | ~(unsigned)WEIGHT;
    s->sum += number;
    s->jumps |= !is_first && number != last->number && number != last->number + 1;
    s->stalls |= before != APART && number <= last->number;
    s->falls |= isnan(number) || (before > GOES_ON && number < last->number);
    s->other_falls |= isnan(other) || (before > GOES_ON && other < last->other_number);

    last->low = last->length > 0 ? fmin(last->low, number) : number;
    last->high = last->length > 0 ? fmax(last->high, number) : number;
    last->length++;
    last->number = number;
    last->other_number = other;
}

static td_status sample(const td_spares *spares, spare *s, td_field cell, td_error *error) {
    for (size_t i = 0; i < s->sampled; i++)
        if (td_same_key(s->keys[i], cell.key)) {
            s->repeats = true;
            return TD_OK;
        }
    if (s->sampled == SAMPLE) return TD_OK;
    s->keys[s->sampled] = cell.key;
    if (cell.length && cell.length < TD_NAME_SIZE)
        TRY(td_field_name(spares->columns->records, &cell, "", error));
    NEED(s->texts[s->sampled++] = td_format(spares->arena, "%.*s", TD_NAME_SIZE, cell.text));
    return TD_OK;
}

/* As a next state, a cell matters if it is not what is assumed: the next row's state. */
static void compare_with_states(const td_spares *spares, spare *s, td_field cell,
                                continuity before) {
    const td_name_key state = td_cell_at(spares->columns, TD_STATE_COLUMN)->key;
    s->differs_from_state |= !td_same_key(cell.key, state);
    if (before == APART) return;
    if (!td_same_key(s->last.key, state)) s->matters |= NEXT;
    s->differs_from_last_state |= !td_same_key(cell.key, spares->last_state);
}

static td_status look_at_cell(const td_spares *spares, spare *s, continuity before, bool is_last,
                              td_error *error) {
    const td_records *r = spares->columns->records;
    const td_field cell =
        s->place < r->fields.count ? r->fields.items[s->place] : (td_field){.text = (char[]){""}};
    const bool is_first = !spares->rows, changes = !is_first && !td_same_key(cell.key, s->last.key);
    if (s->suspected & NEXT) compare_with_states(spares, s, cell, before);
    s->last.key = cell.key;
    if (s->suspected & (FLAG | START) && !td_is_flag(&cell, &s->last.is_set))
        s->suspected &= ~(unsigned)(spares->is_table && td_is_number(cell) ? FLAG : FLAG | START);
    if (is_first && !spares->is_table && !s->last.is_set) s->suspected &= ~(unsigned)START;
    /* A name may stand on an episode's first row only, where nothing else marks the episodes. */
    s->has_blanks |= !cell.length;
    if (strchr(cell.text, ':') ||
        (!cell.length && (is_first || spares->marks_endings || spares->has_episodes)))
        s->suspected &= ~(unsigned)EPISODE;
    if (s->suspected & (STEP | WEIGHT | GAMMA | EPISODE | ACTION) &&
        (cell.length || !(s->hinted & GAMMA)))
        look_at_number(s, cell, before, is_first);

    s->stays |= !is_first && !changes;
    s->repeats |= s->stays;
    s->stalls |= before != APART && (!changes || !(s->suspected & STEP));
    s->changes_inside |= changes && before == SAME_EPISODE;
    s->changed_comebacks += changes && before == SAME_EPISODE && spares->has_resumed;
    s->changes_in_run |= changes && before != APART && !spares->has_resumed;
    /* A column that changes only on episodes' last rows tells how they came out. */
    if (changes && (s->hinted & EPISODE ? before != APART : before == ASSUMED && !is_last))
        s->matters |= EPISODE;
    if (changes) s->matters |= WEIGHT | START | ACTION;
    return s->sampled < SAMPLE || (s->suspected & (EPISODE | ACTION) && !s->repeats)
               ? sample(spares, s, cell, error)
               : TD_OK;
}

/* Rows that have been counted up, as by GROUP BY, are all different. */
static td_status compare_rows(td_spares *spares, const td_logged *row, td_error *error) {
    if (spares->has_equal_rows || spares->rows >= MOST_ROWS_COMPARED) return TD_OK;
    /* Paths and points are more than their state's number. */
    const uint64_t text = spares->columns->state_kind
                              ? td_spread_key(td_cell_at(spares->columns, TD_STATE_COLUMN)->key)
                              : 0;
    const double cells[] = {(double)text,        (double)row->state,
                            (double)row->action, (double)row->next_state,
                            row->reward,         row->ending};
    size_t number = 0;
    TRY(td_intern(spares->arena, &spares->distinct_rows, cells, sizeof cells, &number, error));
    spares->has_equal_rows = number < spares->rows;
    return TD_OK;
}

td_status td_look_at_spares(td_spares *spares, const td_logged *row, td_error *error) {
    if (!spares->list.count) return TD_OK;
    const continuity before = continuity_of(spares, row);
    TRY(compare_rows(spares, row, error));
    size_t kept = 0;
    for (spare *s = spares->list.items; s < spares->list.items + spares->list.count; s++) {
        look_back(spares, s, before);
        TRY(look_at_cell(spares, s, before, row->ending != TD_RUNNING, error));
        if (spares->has_equal_rows) s->suspected &= s->hinted | ~(unsigned)WEIGHT;
        if (s->suspected && s != &spares->list.items[kept]) spares->list.items[kept] = *s;
        kept += s->suspected != 0;
    }
    spares->list.count = kept;
    spares->last = *row;
    spares->last_state = td_cell_at(spares->columns, TD_STATE_COLUMN)->key;
    spares->rows++;
    spares->linked_rows += before != APART;
    spares->comebacks += before == SAME_EPISODE && spares->has_resumed;
    spares->has_resumed = false;
    spares->episodes += row->starts_episode;
    return TD_OK;
}

td_status td_resume_spares(td_spares *spares, size_t episode, bool is_in_order, td_error *error) {
    if (!spares) return TD_OK;
    spares->is_shuffled = !is_in_order;
    spares->has_resumed = true;
    if (episode == spares->paused.count) PUSH(spares->arena, spares->paused, td_no_row);
    spares->paused.items[spares->episode] = spares->last;
    spares->last = spares->paused.items[episode];
    for (spare *s = spares->list.items; s < spares->list.items + spares->list.count; s++) {
        RESERVE(spares->arena, s->paused, spares->paused.count);
        s->paused.items[spares->episode] = s->last;
        s->last = s->paused.items[episode];
    }
    spares->episode = episode;
    return TD_OK;
}

td_typed td_episode_headings(const td_spares *spares, const td_columns *c) {
    const spare *likely = NULL;
    for (size_t i = 0; spares && i < spares->list.count; i++) {
        const spare *s = &spares->list.items[i];
        if (s->suspected & s->hinted & EPISODE && s->repeats && s->sampled > 1 && !likely)
            likely = s;
    }
    const bool has_some = td_has(c, TD_EPISODE_COLUMN);
    td_typed headings;
    snprintf(headings.text, sizeof headings.text, "%.50s%s%.200s",
             likely     ? td_typed_heading(c, likely->place).text
             : has_some ? ""
                        : "HEADING",
             likely && has_some ? "," : "", td_typed_role(c, TD_EPISODE_COLUMN).text);
    return headings;
}

typedef struct {
    const td_names *names;
    const td_state_evidence *evidence;
    size_t live; /* how many are left */
} states;

static bool could_be_flag(const spare *s, states known) {
    bool matters = s->matters & FLAG || (s->set_at_end && s->unset_at_end);
    for (size_t i = 0; i < s->landing_count; i++) matters |= known.evidence[s->landings[i]].left;
    return matters && (s->sampled > 1 || s->hinted & FLAG);
}

/* Names of states. Small numbers are that by chance, so they must be most of the states. */
static bool could_be_next_state(const td_spares *spares, const spare *s, states known) {
    if (spares->columns->state_kind == TD_POINTS) return s->hinted & s->matters & NEXT;
    size_t hits = 0;
    bool is_numeric = true;
    for (size_t i = 0; i < s->sampled; i++) {
        const size_t state = td_find_name(known.names, s->texts[i], strlen(s->texts[i]));
        hits += state != TD_NOT_FOUND && known.evidence[state].left;
        is_numeric &= !*s->texts[i] || td_read_number(s->texts[i], &(double){0});
    }
    const bool counts_up = s->suspected & STEP && !s->stalls && !s->has_gaps;
    return hits && s->matters & NEXT && s->differs_from_state &&
           (s->differs_from_last_state || !spares->linked_rows || s->hinted & NEXT) &&
           (s->hinted & NEXT || !is_numeric ||
            (2 * hits >= td_least(known.live, SAMPLE) && s->sampled > 2 && !counts_up));
}

static bool could_be_weight(const td_spares *spares, const spare *s, states known) {
    if (!(s->matters & WEIGHT) || !s->has_numbers) return false;
    const bool counts_up = spares->linked_rows ? !s->stalls && !s->has_gaps : !s->jumps;
    const bool are_totals =
        !spares->has_equal_rows && !spares->has_episodes &&
        (spares->rows > known.live || spares->columns->state_kind == TD_PATHS) &&
        2 * spares->linked_rows < spares->rows;
    if (s->hinted & WEIGHT) return !counts_up || are_totals || spares->rows < 3;
    /* Shares sum to 1, over all the rows or for each state. */
    if (s->has_fractions) return are_totals && fabs(s->sum - fmax(1, round(s->sum))) < 0.01;
    return are_totals && s->jumps && s->exceeds_one && !counts_up;
}

static bool could_name_episodes(const td_spares *spares, const spare *s) {
    if (spares->comebacks && s->changed_comebacks == spares->comebacks && !s->changes_in_run &&
        (s->hinted & EPISODE ||
         (!(s->hinted & STEP) && 2 * spares->comebacks < spares->linked_rows)))
        return true;
    const bool names_groups = s->stays || s->has_blanks ||
                              (s->repeats && spares->rows >= 2 * s->sampled) ||
                              (s->repeats && s->hinted & EPISODE);
    return names_groups && s->stalls && !(spares->columns->named & EPISODE) &&
           (s->matters & EPISODE || (s->changes_inside && spares->episodes == 1));
}

static unsigned doubts(const td_spares *spares, const spare *s, states known) {
    unsigned roles = s->matters & (GAMMA | START | (s->repeats ? ACTION : 0));
    if (could_be_flag(s, known)) roles |= FLAG;
    if (could_name_episodes(spares, s)) roles |= EPISODE;
    if (s->falls && s->other_falls && (s->hinted & STEP || s->is_time || !s->has_gaps))
        roles |= STEP;
    if (could_be_next_state(spares, s, known)) roles |= NEXT;
    if (could_be_weight(spares, s, known)) roles |= WEIGHT;
    roles &= s->suspected;
    const unsigned likely = roles & (s->hinted & FLAG ? FLAG : s->hinted);
    return likely ? likely : roles;
}

td_status td_ask_about_column(const td_columns *c, size_t place, unsigned roles, td_error *error) {
    const td_typed heading = td_typed_heading(c, place);
    td_error options = {""};
    for (td_role role = 0; role < TD_ROLES; role++) {
        const bool adds_a_part = role == TD_EPISODE_COLUMN && td_has(c, role);
        if (roles & TD_BIT(role))
            td_set_message(&options, "%s%s--column %s=%s%s%s", options.message,
                           *options.message ? ", " : "", td_role_name(role), heading.text,
                           adds_a_part ? "," : "", adds_a_part ? td_typed_role(c, role).text : "");
    }
    return td_fail(error,
                   "%s: column '%.40s' has no role, and could change the values; say what it is "
                   "with %s or --column ignore=%s",
                   c->records->name, c->headings[place], options.message, heading.text);
}

td_status td_judge_spares(td_spares *spares, const td_names *names,
                          const td_state_evidence *evidence, td_error *error) {
    if (!spares) return TD_OK;
    states known = {names, evidence, 0};
    for (size_t state = 0; state < td_name_count(names); state++)
        known.live += evidence[state].left;
    for (size_t episode = 0; episode < td_most(spares->paused.count, 1); episode++) {
        if (spares->paused.count)
            TRY(td_resume_spares(spares, episode, !spares->is_shuffled, error));
        for (size_t i = 0; i < spares->list.count; i++)
            look_back(spares, &spares->list.items[i], APART);
    }
    const spare *doubted = NULL;
    unsigned roles = 0;
    for (const spare *s = spares->list.items; s < spares->list.items + spares->list.count; s++) {
        const unsigned these = doubts(spares, s, known);
        /* The first, unless a later one's heading bears out its cells. */
        if (these && (!doubted || (these & s->hinted && !(roles & doubted->hinted)))) {
            doubted = s;
            roles = these;
        }
    }
    return doubted ? td_ask_about_column(spares->columns, doubted->place, roles, error) : TD_OK;
}

void td_rule_out_role(td_spares *spares, td_role role) {
    for (size_t i = 0; spares && i < spares->list.count; i++)
        spares->list.items[i].suspected &= ~TD_BIT(role);
}

size_t td_find_spare_horizon(const td_spares *spares, bool needs_dates) {
    for (size_t i = 0; spares && i < spares->list.count; i++) {
        const spare *s = &spares->list.items[i];
        if (s->suspected & STEP && (s->is_time || (s->hinted & STEP && !needs_dates)) &&
            td_is_horizon(&s->latest))
            return s->place;
    }
    return TD_NOT_FOUND;
}
