#include "every_method.h"

#define CHECK_ORDER(id, public_name)                                                               \
    _Static_assert(id##_number == (int)(public_name), #id " is not in the order of td_method");
TD_NAMED_METHODS(CHECK_ORDER)

#define TYPE_ROW(id, public_name) &id##_type,
static const td_method_type *const TYPES[] = {TD_METHODS(TYPE_ROW)};

#define NAME_ROW(id, public_name) id##_name,
const char *const td_method_names[] = {TD_NAMED_METHODS(NAME_ROW) NULL};

const td_method_type *td_named_method(td_method method) { return TYPES[method]; }

const td_method_type *td_method_of(const td_setting *s) {
    const td_method_type *named = TYPES[s->method];
    if (!named->looks_further) return named;
    if (s->lambda > 0) return s->trace == TD_TRUE_ONLINE ? &true_online_type : &td_lambda_type;
    return s->n_step > 1 ? &n_step_type : named;
}

const char *td_flaw_in(const td_method_type *m) {
    const td_vector_kind first = m->own[0].kind, second = m->own[1].kind;
    const bool needs_ratios = m->off_policy == TD_NEEDS_RATIOS;
    if (td_is_correction(second) || (second && !first))
        return "a correction, or a method's only vector, must be own[0]";
    if (td_is_correction(first) && !(m->has_traces && needs_ratios))
        return "a correction needs has_traces and TD_NEEDS_RATIOS; or use TD_PLAIN_VECTOR";
    if (first == TD_SECOND_TRACE || (second == TD_SECOND_TRACE && first != TD_CORRECTION))
        return "a TD_SECOND_TRACE must follow a TD_CORRECTION";
    if (td_is_correction(first) && second && second != TD_SECOND_TRACE)
        return "only a TD_SECOND_TRACE can follow a correction";
    if (first && (m->on_networks || m->averages_and_waits))
        return "own vectors rule out on_networks and averages_and_waits";
    if ((m->needs_pi || m->needs_xi) && !needs_ratios)
        return "needs_pi and needs_xi go with TD_NEEDS_RATIOS";
    if ((m->has_traces || m->on_networks || needs_ratios) && m->target > TD_NEXT_ACTIONS)
        return "has_traces, on_networks and TD_NEEDS_RATIOS need a one-step target";
    if (m->plans && (m->has_traces || !m->learns_optimal))
        return "a method that plans has learns_optimal, and no traces";
    if (m->target == TD_NEXT_ACTIONS)
        return m->learns_actions ? NULL : "TD_NEXT_ACTIONS goes with learns_actions";
    if (m->needs_probabilities || m->needs_coin || m->needs_only_best || m->plans)
        return "needs_probabilities, needs_coin, needs_only_best and plans go with TD_NEXT_ACTIONS";
    return NULL;
}
