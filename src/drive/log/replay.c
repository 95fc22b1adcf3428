#include "drive/log/replay.h"

#include "drive/log/network.h"
#include "policy/choose.h"

enum { SETTLING_STEPS = 1000000, MOST_PASSES = 20000, FIRST_STEP_SHARE = 4, PIECES_PER_TICK = 256 };

/* What is shuffled: a row, or for a setting with traces an episode. */
typedef struct {
    size_t first, count;
} piece;

td_status td_keep_rows(const td_fitting *r, const td_logged *rows, size_t count, td_error *error) {
    for (const td_logged *row = rows; row < rows + count; row++) {
        TRY(td_check_action(r, row, error));
        PUSH(r->arena, r->replay->rows, *row);
        const double *const points[] = {row->point, row->next_point};
        for (size_t i = 0; i < COUNT_OF(points); i++)
            for (size_t d = 0; d < r->log->feature_names.count; d++)
                PUSH(r->arena, r->replay->points, points[i] ? points[i][d] : NAN);
    }
    return TD_OK;
}

static void shuffle(piece *pieces, size_t count, td_rng *rng) {
    for (size_t left = count; left > 1; left--) {
        piece *drawn = &pieces[td_random_below(rng, left)];
        const piece last = pieces[left - 1];
        pieces[left - 1] = *drawn;
        *drawn = last;
    }
}

/* Each network has its own shuffle, so that no setting can change another's result. */
static td_status settle(td_fitting *r, td_log_network *n, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_logged *rows = r->replay->rows.items;
    const size_t count = r->replay->rows.count,
                 passes = td_least(td_divide_up(SETTLING_STEPS, td_most(count, 1)), MOST_PASSES);
    const bool by_episode = n->setting->lambda > 0 || n->setting->update == TD_PER_EPISODE;
    VECTOR(piece) pieces = {0};
    for (size_t first = 0, t = 0; t < count; t++) {
        if (rows[t].ending == TD_RUNNING && by_episode) continue;
        PUSH(&scratch, pieces, (piece){first, t + 1 - first});
        first = t + 1;
    }
    td_rng rng = r->rng;
    td_progress progress = TD_PROGRESS(r->listener, 0);
    for (size_t pass = 0, done = 0; pass < passes; pass++) {
        shuffle(pieces.items, pieces.count, &rng);
        for (size_t i = 0; i < pieces.count; done += pieces.items[i++].count) {
            const piece p = pieces.items[i];
            n->step_share = FIRST_STEP_SHARE * (1 - (double)done / (double)(passes * count));
            for (const td_logged *row = rows + p.first; row < rows + p.first + p.count; row++)
                if (!td_learn_row_by_network(n, row, td_toss(td_random_bits(&rng))))
                    r->unusable += !pass && n == r->fitted->network;
            if (i % PIECES_PER_TICK == 0) TRY(td_tick(&progress, 0, error));
        }
    }
    return TD_OK;
}

td_status td_settle_networks(td_fitting *r, td_error *error) {
    ALLOCATE(r->arena, r->replay, 1);
    TRY(td_learn_log(r, error));
    td_logged *rows = r->replay->rows.items;
    const size_t count = r->replay->rows.count, dimensions = r->log->feature_names.count;
    for (size_t t = 0; t < count; t++) {
        rows[t].point = r->replay->points.items + 2 * t * dimensions;
        if (rows[t].next_point) rows[t].next_point = rows[t].point + dimensions;
    }
    if (count && rows[count - 1].ending == TD_RUNNING) rows[count - 1].ending = TD_CUT;
    for (size_t i = 0; i < r->settings.count; i++) TRY(settle(r, r->fitted[i].network, error));
    return TD_OK;
}
