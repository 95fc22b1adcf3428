/* The off-line lambda-return algorithm. When the episode is over it is swept forwards, and each
 * target uses the values as updated so far, which is what the book's Figure 12.3 shows.
 *
 *     G(t) = R(t+1) + gamma [(1 - lambda) V(S(t+1)) + lambda G(t+1)]                     (12.2)
 *     V(S(t)) += alpha [G(t) - V(S(t))]                                                  (12.4)
 *
 * Unrolled, G(t) is a sum of rewards and of later values. All later visits to a state are folded
 * into the next one, its "head", so a target costs as much as there are states just ahead.
 */
#include "learn/rules/values.h"

static const double NEGLIGIBLE = 1e-17;

/* Fills in the lookahead, and returns how many steps ahead still matter. */
static size_t look_back_from_the_end(td_path path, double gamma, double lambda) {
    td_lookahead *ahead = path.lookahead;
    size_t horizon = 0;
    for (double power = 1; horizon < path.count && power > NEGLIGIBLE; horizon++) {
        ahead[horizon].power = power;
        power *= gamma * lambda;
    }
    double rewards = 0;
    for (uint32_t t = (uint32_t)path.count; t-- > 0;) {
        uint32_t *next_visit = &path.marks[path.steps[t].to]; /* 0 for none */
        ahead[t].rewards = rewards = path.steps[t].reward + gamma * lambda * rewards;
        ahead[t].weight = t + 1 == path.count ? gamma : gamma * (1 - lambda);
        ahead[t].next = *next_visit;
        ahead[t].previous = 0;
        if (*next_visit) ahead[*next_visit].previous = t + 1;
        if (*next_visit && *next_visit - t < horizon)
            ahead[t].weight += ahead[*next_visit - t].power * ahead[*next_visit].weight;
        *next_visit = t;
    }
    for (size_t t = 0; t < path.count; t++) path.marks[path.steps[t].to] = 0;
    return horizon;
}

static void put_head(td_lookahead *ahead, uint32_t place, uint32_t step) {
    ahead[place].head = step;
    ahead[step].place = place;
}

INLINE void lambda_return(learner l, td_member *member, td_path path) {
    if (!path.ended) return;
    td_lookahead *ahead = path.lookahead;
    const size_t horizon = look_back_from_the_end(path, l.gamma, member->setting.lambda);
    uint32_t heads = 0, front = 0;
    for (size_t t = 0; t < path.count; t++) {
        for (; front < path.count && front < t + horizon; front++)
            if (ahead[front].previous <= t) put_head(ahead, heads++, front);

        lanes target = in_all_lanes(ahead[t].rewards);
        for (size_t i = 0; i < heads; i++) {
            const size_t u = ahead[i].head;
            const lanes later = value(&l, path.steps[u].to);
            EACH_LANE (k) target.in[k] += ahead[u - t].power * ahead[u].weight * later.in[k];
        }
        move_toward(&l, path.steps[t].from, target);

        const bool comes_again = ahead[t].next && ahead[t].next < front;
        put_head(ahead, ahead[t].place, comes_again ? ahead[t].next : ahead[--heads].head);
    }
    member->cursor = path.count;
}

DEFINE_RULE(td_lambda_return, lambda_return)
