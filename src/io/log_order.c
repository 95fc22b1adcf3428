/* A log is read in the cheapest of three ways that is right for it. Each way finds out when it is
 * not enough, and the log is then read again in the next. */
#include "io/log_order.h"

#include "io/log_times.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    RISING,     /* while the episodes' numbers rise, none can come back */
    REMEMBERED, /* the episodes that could go on are kept, to see whether one comes back */
    SORTED,     /* all the rows are held, and sorted */
} way;

typedef struct {
    double reward, weight, time, propensity;
    uint32_t episode, state, action, next_state, line;
    uint32_t number; /* in the file's order */
    uint8_t ending;
    bool starts_episode;
} held_row;

typedef struct td_log_order {
    way way;
    VECTOR(char) episode; /* the name of the last row's episode */
    td_logged last;
    double first_time; /* of the episode at hand */
    bool has_gaps;     /* its steps have not run 0, 1, 2 and so on */
    bool has_open;     /* some earlier episode could go on */
    td_names episodes; /* those that could go on; or when sorting, all */

    bool run, run_falls, run_numbers; /* see watch_run */

    VECTOR(held_row) held;
    VECTOR(double) points; /* two for each of those rows, where states are points */
    bool is_sorted;
    size_t given;
} order;

td_status td_start_order(td_log *log, td_error *error) {
    ALLOCATE(log->records.arena, log->order, 1);
    td_restart_order(log);
    return TD_OK;
}

bool td_restart_order(td_log *log) {
    order *o = log->order;
    o->episode.count = o->given = 0;
    o->last = td_no_row;
    o->has_open = o->run = false;
    o->episodes = (td_names){0};
    if (!o->is_sorted) o->held.count = o->points.count = 0;
    return o->is_sorted;
}

/* Runs are numbered upwards. A column of 0 and 1 that falls is more likely a flag, such as
 * whether a football play was a run or a pass. */
static void watch_run(order *o, const td_columns *c) {
    const bool last = o->run;
    o->run_numbers |= !td_is_flag(td_cell_at(c, TD_RUN_COLUMN), &o->run);
    o->run_falls |= last && !o->run;
}

static td_status check_run(const td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    if (!log->order->run_falls || log->order->run_numbers) return TD_OK;
    return td_fail(error,
                   "%s: column '%.40s' goes to and fro like a flag, so it may not number the runs; "
                   "say which with --column episode=%s or --column ignore=%s",
                   log->records.name, c->headings[c->place[TD_RUN_COLUMN]],
                   td_typed_role(c, TD_EPISODE_COLUMN).text, td_typed_role(c, TD_RUN_COLUMN).text);
}

/* Reads a row as it stands in the file. `id` is its episode's name if that is not the last row's,
 * and otherwise has no length. */
static td_status read_row(td_log *log, td_logged *row, td_field *id, td_error *error) {
    order *o = log->order;
    const td_columns *c = &log->columns;
    *id = (td_field){0};
    TRY(log->read_layout(log, row, error));
    row->line = log->records.line;
    if (row->state == TD_NOT_FOUND) return check_run(log, error);
    if (td_has(c, TD_RUN_COLUMN) && !o->run_numbers) watch_run(o, c);
    if (td_has(c, TD_STEP_COLUMN))
        TRY(td_or_ignore(c, TD_STEP_COLUMN, td_read_step_time(log, &row->time, error), error));
    if (log->must_be_read_again) {
        *row = td_no_row;
        return TD_OK;
    }
    if (td_has(c, TD_START_COLUMN))
        TRY(td_row_flag(c, TD_START_COLUMN, &row->starts_episode, error));
    if (!td_has(c, TD_EPISODE_COLUMN)) return TD_OK;

    /* A name may be written on an episode's first row only. */
    const td_field *cell = td_cell_at(c, TD_EPISODE_COLUMN);
    const size_t length = o->episode.count;
    if (length && (!cell->length ||
                   (cell->length == length && memcmp(cell->text, o->episode.items, length) == 0)))
        return TD_OK;
    *id = *cell;
    TRY(td_field_name(&log->records, id, "episode", error));
    if (id->length == length && memcmp(id->text, o->episode.items, length) == 0) id->length = 0;
    return TD_OK;
}

static td_status keep_id(td_log *log, td_field id, td_error *error) {
    order *o = log->order;
    RESERVE(log->records.arena, o->episode, id.length);
    memcpy(o->episode.items, id.text, o->episode.count = id.length);
    return TD_OK;
}

/* Within a named episode, rows of one date or time keep the file's order. */
static bool follows(const td_log *log, double last_time, double time) {
    return time > last_time ||
           (time == last_time && log->has_times && td_has(&log->columns, TD_EPISODE_COLUMN));
}

/* Whether a step count that does not rise has only begun again. */
static bool counts_anew(const td_log *log, double first_time, double last_time, bool last_ended,
                        double time) {
    const bool is_calendar = log->has_times && td_has(&log->columns, TD_EPISODE_COLUMN);
    return time == first_time && !is_calendar && (last_ended || last_time > time);
}

static td_status read_again(td_log *log, way next, td_logged *row) {
    log->order->way = next;
    log->must_be_read_again = true;
    *row = td_no_row;
    return TD_OK;
}

static td_status read_streaming(td_log *log, td_logged *row, td_error *error) {
    order *o = log->order;
    const bool has_steps = td_has(&log->columns, TD_STEP_COLUMN),
               is_first = o->last.state == TD_NOT_FOUND, last_ended = o->last.ending != TD_RUNNING;
    td_field id;
    TRY(read_row(log, row, &id, error));
    if (row->state == TD_NOT_FOUND) return TD_OK;

    if (id.length && !is_first) {
        /* The rows that would fill an episode's gaps may still come. */
        const bool is_open = !last_ended || (has_steps && o->has_gaps);
        const bool rises = id.length != o->episode.count
                               ? id.length > o->episode.count
                               : memcmp(id.text, o->episode.items, id.length) > 0;
        o->has_open |= is_open;
        if (o->way == RISING && o->has_open && !rises) return read_again(log, REMEMBERED, row);
        if (o->way == REMEMBERED && is_open)
            TRY(td_intern(log->records.arena, &o->episodes, o->episode.items, o->episode.count,
                          &(size_t){0}, error));
        if (td_find_name(&o->episodes, id.text, id.length) != TD_NOT_FOUND)
            return read_again(log, SORTED, row);
    } else if (has_steps && !is_first && !follows(log, o->last.time, row->time)) {
        if (!counts_anew(log, o->first_time, o->last.time, last_ended, row->time))
            return read_again(log, SORTED, row);
        row->starts_episode = true;
        if (!log->numbers_episodes) { /* the rows before were judged as those of a stream */
            log->numbers_episodes = true;
            return read_again(log, o->way, row);
        }
    }
    if (id.length) TRY(keep_id(log, id, error));
    if (id.length || is_first) o->first_time = row->time;
    row->starts_episode |= id.length > 0;
    o->has_gaps =
        id.length || is_first ? row->time != 0 : o->has_gaps || row->time > o->last.time + 1;
    o->last = *row;
    return td_watch_spares(log->spares, row, error);
}

static td_status hold_rows(td_log *log, td_error *error) {
    order *o = log->order;
    td_records *r = &log->records;
    const td_columns *c = &log->columns;
    const bool shows_order = c->named & TD_BIT(TD_EPISODE_COLUMN) || log->marks_endings ||
                             td_has(c, TD_STEP_COLUMN) || td_has(c, TD_NEXT_COLUMN);
    size_t episode = 0, comeback = 0; /* its line */
    while (true) {
        td_logged row = td_no_row;
        td_field id;
        TRY(read_row(log, &row, &id, error));
        if (row.state == TD_NOT_FOUND) break;
        if (o->held.count == TD_MAX_OUTCOMES || row.line > UINT32_MAX)
            return td_fail_at(r, error,
                              "the rows are out of order, and too many to sort (the limit is %d); "
                              "sort them by episode and step",
                              TD_MAX_OUTCOMES);
        bool is_new = false;
        if (id.length) {
            const size_t known = td_name_count(&o->episodes);
            TRY(td_intern(r->arena, &o->episodes, id.text, id.length, &episode, error));
            TRY(keep_id(log, id, error));
            if (episode < known && !comeback) comeback = row.line;
            TRY(td_resume_spares(log->spares, episode, !td_has(c, TD_STEP_COLUMN), error));
            is_new = episode == known;
        }
        PUSH(r->arena, o->held,
             (held_row){row.reward, row.weight, row.time, row.propensity, (uint32_t)episode,
                        (uint32_t)row.state, (uint32_t)row.action, (uint32_t)row.next_state,
                        (uint32_t)row.line, (uint32_t)o->held.count, (uint8_t)row.ending,
                        row.starts_episode});
        for (size_t d = 0, count = log->feature_names.count; d < 2 * count; d++)
            PUSH(r->arena, o->points,
                 d < count        ? row.point[d]
                 : row.next_point ? row.next_point[d - count]
                                  : 0);
        row.starts_episode |= is_new;
        TRY(td_watch_spares(log->spares, &row, error));
    }
    if (!comeback || shows_order || log->must_be_read_again) return TD_OK;
    return td_fail_on_line(
        r, comeback, error,
        "the episode comes back after another, as if logs were joined or episodes "
        "interleaved; name all the columns that tell episodes apart, with --column episode=%s",
        td_episode_headings(log->spares, c).text);
}

static int by_time(const void *left, const void *right) {
    const held_row *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time ? 1 : -1) : a->line > b->line ? 1 : -1;
}

/* Puts the rows of one episode name in order of step, unless they are so already. */
static td_status sort_steps(td_log *log, held_row *rows, size_t count, td_error *error) {
    const td_columns *c = &log->columns;
    size_t i = 1;
    while (i < count &&
           (follows(log, rows[i - 1].time, rows[i].time) ||
            counts_anew(log, rows->time, rows[i - 1].time, rows[i - 1].ending, rows[i].time)))
        i++;
    if (i == count) return TD_OK;
    const double half_day = 12 * 60 * 60;
    const bool may_cross_midnight = log->has_times && rows[i - 1].time < 2 * half_day &&
                                    rows[i].time >= 0 && rows[i - 1].time - rows[i].time > half_day;
    if (may_cross_midnight || !log->has_plain_steps)
        return td_fail_on_line(
            &log->records, rows[i].line, error,
            "the step falls, but %s; write it like 2026-03-01 10:05, or keep the "
            "file's order with --column ignore=%s",
            may_cross_midnight ? "that could be past midnight"
                               : "it could be a date with the year last",
            td_typed_role(c, TD_STEP_COLUMN).text);
    qsort(rows, count, sizeof *rows, by_time);
    for (i = 1; i < count && rows[i].time > rows[i - 1].time;) i++;
    if (i == count) return TD_OK;
    return td_fail_on_line(
        &log->records, rows[i].line, error,
        "the step is the same as on line %u, in one episode; keep the file's order with "
        "--column ignore=%s, or name all the columns that tell episodes apart, with --column "
        "episode=%s",
        rows[i - 1].line, td_typed_role(c, TD_STEP_COLUMN).text,
        td_episode_headings(log->spares, c).text);
}

/* Episodes go by their numbers, or else as first seen. */
static td_status sort_rows(td_log *log, td_error *error) {
    SCOPED_ARENA(scratch);
    order *o = log->order;
    const size_t episodes = td_most(td_name_count(&o->episodes), 1);
    uint32_t *names = NULL, *rank = &(uint32_t){0}, *ends = NULL;
    held_row *sorted = NULL;
    if (episodes > 1) TRY(td_rank_names(&scratch, &o->episodes, &names, &rank, error));
    ALLOCATE(&scratch, ends, episodes + 1);
    ALLOCATE(log->records.arena, sorted, o->held.count);
    for (size_t i = 0; i < o->held.count; i++) ends[rank[o->held.items[i].episode] + 1]++;
    for (size_t e = 0; e < episodes; e++) ends[e + 1] += ends[e];
    for (size_t i = 0; i < o->held.count; i++)
        sorted[ends[rank[o->held.items[i].episode]]++] = o->held.items[i];
    td_release(log->records.arena, o->held.items);
    o->held.items = sorted;
    for (size_t e = 0, first = 0; e < episodes && td_has(&log->columns, TD_STEP_COLUMN);
         first = ends[e++])
        TRY(sort_steps(log, sorted + first, ends[e] - first, error));
    o->is_sorted = true;
    return TD_OK;
}

static size_t widen(uint32_t number) { return number == UINT32_MAX ? TD_NOT_FOUND : number; }

td_status td_read_ordered_row(td_log *log, td_logged *row, td_error *error) {
    order *o = log->order;
    if (o->way != SORTED) return read_streaming(log, row, error);
    if (!o->is_sorted) {
        TRY(hold_rows(log, error));
        if (log->must_be_read_again) return TD_OK;
        TRY(sort_rows(log, error));
    }
    if (o->given == o->held.count) return TD_OK;
    const held_row *held = &o->held.items[o->given], *last = o->given++ ? held - 1 : NULL;
    *row = (td_logged){.state = held->state,
                       .action = widen(held->action),
                       .next_state = widen(held->next_state),
                       .next_action = TD_NOT_FOUND,
                       .reward = held->reward,
                       .weight = held->weight,
                       .time = held->time,
                       .propensity = held->propensity,
                       .line = held->line,
                       .ending = (td_ending)held->ending,
                       .starts_episode = held->starts_episode || !last ||
                                         last->episode != held->episode ||
                                         (td_has(&log->columns, TD_STEP_COLUMN) &&
                                          !follows(log, last->time, held->time))};
    if (!td_has_points(log)) return TD_OK;
    row->point = o->points.items + 2 * log->feature_names.count * held->number;
    if (row->next_state != TD_NOT_FOUND) row->next_point = row->point + log->feature_names.count;
    return TD_OK;
}
