#include "drive/moves.h"

#include "model/system.h"

static td_status add_move(td_arena *arena, td_setup *setup, size_t pair, td_step step,
                          double probability, td_error *error) {
    if (!(probability > 0)) return TD_OK;
    REFUSE_IF(setup->moves.count == TD_MAX_OUTCOMES,
              "there are more than %d ways from one pair to the next; use state values",
              TD_MAX_OUTCOMES);
    const td_ratio ratio =
        setup->ratios
            ? td_ratio_of(setup->ratios, setup->values == TD_ACTION_VALUES, pair, step.next)
            : (td_ratio){1, 1};
    PUSH(arena, setup->moves, (td_move){step, ratio, probability});
    return TD_OK;
}

static td_status add_moves(td_arena *arena, const td_model *model, td_setup *setup, uint32_t pair,
                           const td_edge *edge, td_error *error) {
    const double *behavior = setup->behavior;
    if (setup->values != TD_ACTION_VALUES)
        return add_move(arena, setup, pair,
                        (td_step){1 + model->state_of[pair], edge->ends ? TD_END : 1 + edge->next,
                                  edge->reward},
                        behavior[pair] * edge->probability, error);
    if (edge->ends)
        return add_move(arena, setup, pair, (td_step){1 + pair, TD_END, edge->reward},
                        edge->probability, error);
    for (uint32_t next = model->first_pair[edge->next]; next < model->first_pair[edge->next + 1];
         next++)
        TRY(add_move(arena, setup, pair, (td_step){1 + pair, 1 + next, edge->reward},
                     edge->probability * behavior[next], error));
    return TD_OK;
}

/* Counts the visits to each key from `starts`, where a move goes on with chance `decay`. */
static td_status count_visits(const td_setup *setup, const double *starts, bool by_target,
                              double decay, double *visits, td_error *error) {
    SCOPED_ARENA(scratch);
    td_system chain;
    TRY(td_start_system(&scratch, &chain, setup->keys, error));
    memcpy(chain.reward, starts, setup->keys * sizeof *starts);
    for (const td_move *m = setup->moves.items; m < setup->moves.items + setup->moves.count; m++) {
        const double chance = m->probability * (by_target ? m->ratio.rho : 1),
                     goes_on = m->step.next == TD_END ? 0 : decay;
        chain.leak[m->step.x] += chance * (1 - goes_on);
        if (chance * goes_on > 0)
            PUSH(&scratch, chain.links, (td_link){m->step.x, m->step.next, chance * goes_on});
    }
    return td_count_visits(&chain, visits, error);
}

td_status td_list_moves(td_arena *arena, const td_model *model, td_setup *setup, td_error *error) {
    SCOPED_ARENA(scratch);
    for (uint32_t pair = 0; pair < model->pairs; pair++)
        for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++)
            if (setup->reachable[model->state_of[pair]] && setup->behavior[pair] > 0)
                TRY(add_moves(arena, model, setup, pair, e, error));

    double *starts = NULL, *shares = NULL, total = 0;
    ALLOCATE(&scratch, starts, setup->keys);
    ALLOCATE(arena, shares, setup->keys);
    for (const td_edge *start = model->starts; start < model->starts + model->start_count; start++)
        for (size_t pair = model->first_pair[start->next];
             pair < model->first_pair[start->next + 1]; pair++)
            starts[1 + (setup->values == TD_ACTION_VALUES ? pair : start->next)] +=
                start->probability * setup->behavior[pair];
    TRY(count_visits(setup, starts, false, 1, shares, error)); /* (9.2) */
    for (size_t key = 0; key < setup->keys; key++) total += shares[key];
    for (size_t key = 0; key < setup->keys; key++) shares[key] /= total;
    setup->time_shares = shares;
    return TD_OK;
}

/* As F = 1 + decay rho F of the step before, the means obey
 *
 *     mu(s) F(s) = mu(s) + decay * sum over r of mu(r) F(r) p(s | r)
 *
 * under the target. So mu F is the number of visits by a chain that starts as mu, follows the
 * target, and goes on with chance `decay`. */
td_status td_expect_followon(td_arena *arena, const td_setup *setup, double decay,
                             double **followon, td_error *error) {
    ALLOCATE(arena, *followon, setup->keys);
    TRY(count_visits(setup, setup->time_shares, true, decay, *followon, error));
    for (size_t key = 0; key < setup->keys; key++) (*followon)[key] /= setup->time_shares[key];
    return TD_OK;
}
