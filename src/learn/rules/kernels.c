/* The table of rules, for one width and one instruction set. */
#include "learn/rules/values.h"

static void apply_episode(td_member *member, const td_path *path) {
    const learner l = open_member(member, false);
    for (size_t t = 0; t < path->count; t++)
        EACH_FEATURE (at, &l, path->steps[t].from)
            l.w[feature(&l, at).index] = l.next_w[feature(&l, at).index];
}

static void read_values(const td_member *member, size_t first_key, size_t count, double *values) {
    const learner l = open_for_reading(member);
    for (size_t i = 0; i < count; i++) store_lanes(values + i * LANES, value(&l, first_key + i));
}

const td_kernels KERNEL(td_kernels) = {
    .lanes = LANES,
    .rules =
        {
            [TD_RULE_TD0] = KERNEL(td_td0),
            [TD_RULE_N_STEP] = KERNEL(td_n_step),
            [TD_RULE_TRACES] = KERNEL(td_traces),
            [TD_RULE_MC] = KERNEL(td_mc),
            [TD_RULE_FIRST_VISIT_MC] = KERNEL(td_first_visit_mc),
            [TD_RULE_LAMBDA_RETURN] = KERNEL(td_lambda_return),
        },
    .apply_episode = apply_episode,
    .read = read_values,
    .measure = KERNEL(td_measure),
};
