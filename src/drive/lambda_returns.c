/* The lambda-returns of an episode, each as a sum of rewards and a weighted list of later states.
 *
 *     G(t) = R(t+1) + gamma [(1 - lambda) V(S(t+1)) + lambda G(t+1)]      (12.2), as a recursion
 *
 * All later visits to a state are folded into the next one, its "head", so a list is only as long
 * as there are distinct states ahead.
 */
#include "drive/returns.h"

static const double NEGLIGIBLE = 1e-17;

/* Fills in each step's terms. Steps are linked to the next and last visits of their next state; a
 * link back is the step's number plus one, and 0 means none. */
static void look_back_from_the_end(td_returns *r, const td_step *steps, size_t count,
                                   size_t horizon) {
    td_lambda_terms *ahead = r->lambda_terms.items;
    const double gamma = r->gamma, lambda = r->lambda;
    double rewards = 0;
    for (uint32_t t = (uint32_t)count; t-- > 0;) {
        uint32_t *next_visit = &r->visits.items[steps[t].next];
        rewards = steps[t].reward + gamma * lambda * rewards;
        ahead[t] = (td_lambda_terms){rewards, t + 1 == count ? gamma : gamma * (1 - lambda),
                                     .next_visit = *next_visit};
        if (*next_visit) ahead[*next_visit].last_visit = t + 1;
        if (*next_visit && *next_visit - t < horizon)
            ahead[t].weight += r->powers.items[*next_visit - t] * ahead[*next_visit].weight;
        *next_visit = t;
    }
    for (size_t t = 0; t < count; t++) r->visits.items[steps[t].next] = 0;
}

static void put_head(td_returns *r, const td_step *steps, uint32_t place, uint32_t t) {
    r->heads.items[place] = t;
    r->head_keys.items[place] = steps[t].next;
    r->lambda_terms.items[t].place = place;
}

td_status td_give_lambda_returns(td_returns *r, const td_step *steps, size_t count,
                                 td_error *error) {
    size_t horizon = td_most(r->powers.count, 1) - 1; /* how many steps ahead still matter */
    for (; horizon < count; horizon++) {
        TRY(td_raise_powers(r, horizon, error));
        if (!(r->powers.items[horizon] > NEGLIGIBLE)) break;
    }
    const size_t most_heads = td_least(td_least(count, horizon), r->visits.room) + 1;
    RESERVE(r->arena, r->lambda_terms, count);
    RESERVE(r->arena, r->heads, most_heads);
    RESERVE(r->arena, r->head_keys, most_heads);
    RESERVE(r->arena, r->head_weights, most_heads);
    look_back_from_the_end(r, steps, count, horizon);

    const td_lambda_terms *ahead = r->lambda_terms.items;
    const uint32_t *heads = r->heads.items;
    double *weights = r->head_weights.items;
    uint32_t head_count = 0, front = 0;
    for (size_t t = 0; t < count; t++) {
        for (; front < count && front < t + horizon; front++)
            if (ahead[front].last_visit <= t) put_head(r, steps, head_count++, front);
        for (size_t i = 0; i < head_count; i++)
            weights[i] = r->powers.items[heads[i] - t] * ahead[heads[i]].weight;
        const td_successors later = {head_count, r->head_keys.items, .shares = weights};
        r->sink.learn(r->sink.data, &(td_steps){&(td_step){steps[t].x, TD_END, ahead[t].rewards}, 1,
                                                1, &later, NULL});

        const bool comes_again = ahead[t].next_visit && ahead[t].next_visit < front;
        put_head(r, steps, ahead[t].place, comes_again ? ahead[t].next_visit : heads[--head_count]);
    }
    return TD_OK;
}
