#include "drive/log/replay.h"

enum { SETTLING_STEPS = 1000000, MOST_PASSES = 20000, FIRST_STEP_SHARE = 4, PIECES_PER_TICK = 256 };

/* Rows that are learnt in their own order. */
typedef struct {
    size_t first, count;
} piece;

td_status td_keep_rows(const td_fitting *r, const td_logged *rows, size_t count, td_error *error) {
    for (const td_logged *row = rows; row < rows + count; row++) {
        PUSH(r->arena, r->replay->rows, *row);
        const double *const points[] = {row->point, row->next_point};
        for (size_t i = 0; i < COUNT_OF(points); i++)
            for (size_t d = 0; d < r->log->feature_names.count; d++)
                PUSH(r->arena, r->replay->points, points[i] ? points[i][d] : NAN);
    }
    return TD_OK;
}

static bool learns_from_whole_episodes(const td_fitting *r) {
    for (const td_setting *s = r->settings.items; s < r->settings.items + r->settings.count; s++)
        if (s->lambda > 0 || s->update == TD_PER_EPISODE) return true;
    return false;
}

static void shuffle(piece *pieces, size_t count, td_rng *rng) {
    for (size_t left = count; left > 1; left--) {
        piece *drawn = &pieces[td_random_below(rng, left)];
        const piece last = pieces[left - 1];
        pieces[left - 1] = *drawn;
        *drawn = last;
    }
}

td_status td_settle_networks(td_fitting *r, td_error *error) {
    ALLOCATE(r->arena, r->replay, 1);
    TRY(td_learn_log(r, error));
    td_logged *rows = r->replay->rows.items;
    const size_t count = r->replay->rows.count, dimensions = r->log->feature_names.count,
                 passes = td_least(td_divide_up(SETTLING_STEPS, td_most(count, 1)), MOST_PASSES);
    const bool by_episode = learns_from_whole_episodes(r);
    VECTOR(piece) pieces = {0};
    for (size_t first = 0, t = 0; t < count; t++) {
        rows[t].point = r->replay->points.items + 2 * t * dimensions;
        if (rows[t].next_point) rows[t].next_point = rows[t].point + dimensions;
        if (rows[t].ending == TD_RUNNING && t + 1 == count) rows[t].ending = TD_CUT;
        if (rows[t].ending == TD_RUNNING && by_episode) continue;
        PUSH(r->arena, pieces, (piece){first, t + 1 - first});
        first = t + 1;
    }
    td_progress progress = TD_PROGRESS(r->listener, 0);
    for (size_t pass = 0, done = 0; pass < passes; pass++) {
        shuffle(pieces.items, pieces.count, &r->rng);
        r->unusable = 0;
        for (size_t i = 0; i < pieces.count; done += pieces.items[i++].count) {
            r->step_share = FIRST_STEP_SHARE * (1 - (double)done / (double)(passes * count));
            TRY(td_feed_rows(r, rows + pieces.items[i].first, pieces.items[i].count, 1, 0, error));
            if (i % PIECES_PER_TICK == 0) TRY(td_tick(&progress, 0, error));
        }
    }
    return TD_OK;
}
