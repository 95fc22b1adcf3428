/* A policy's value by importance sampling: ordinary (5.5), weighted (5.6), per-decision (5.15), and
 * doubly robust (Jiang and Li, 2016), which weighs only the model's TD errors.
 *
 * Where an episode is cut, the model's value of its last state stands for the rest of its return.
 */
#include "drive/log/model.h"
#include "drive/log/scores.h"

/* Sums over episodes. They are of the difference from the model's estimate, to keep their digits.
 */
typedef struct {
    double sum, squares;
} spread;

typedef struct {
    td_fitting *fitting;
    double centre;
    spread of[TD_ESTIMATORS];
    double episodes, ratios, squared_ratios,
        weighted_by_ratio; /* the last is for weighted sampling */

    /* The episode at hand. */
    bool is_open;
    double rho, discount, g, per_decision, doubly_robust;
} sampling;

static void add(spread *s, double weight, double difference) {
    s->sum += weight * difference;
    s->squares += weight * difference * difference;
}

static void end_episode(sampling *s, double weight, double rest) {
    const double g = s->rho > 0 ? s->g + s->discount * rest : 0;
    if (s->rho > 0) s->per_decision += s->rho * s->discount * rest;
    add(&s->of[TD_BY_ORDINARY_SAMPLING], weight, s->rho * g - s->centre);
    add(&s->of[TD_BY_WEIGHTED_SAMPLING], weight, s->rho * (g - s->centre));
    add(&s->of[TD_BY_PER_DECISION_SAMPLING], weight, s->per_decision - s->centre);
    add(&s->of[TD_BY_DOUBLY_ROBUST], weight, s->doubly_robust - s->centre);
    s->episodes += weight;
    s->ratios += weight * s->rho;
    s->squared_ratios += weight * s->rho * s->rho;
    s->weighted_by_ratio += weight * s->rho * s->rho * (g - s->centre);
    s->is_open = false;
}

static td_status sample_step(void *data, const td_logged *step, td_error *error) {
    sampling *s = data;
    const td_fitting *r = s->fitting;
    const td_log_model *m = r->model;
    if (step->is_last_state || step->weight == 0) return TD_OK;
    const double here = m->values[m->first_state + step->state];
    if (!td_shows_next(step, false)) {
        if (s->is_open) end_episode(s, step->weight, here);
        return TD_OK;
    }
    if (isnan(step->propensity))
        return td_fail_on_line(&r->log->records, step->line, error,
                               "the propensity is missing; give the chance that the action had");
    if (!s->is_open) {
        s->is_open = true;
        s->rho = s->discount = 1;
        s->g = s->per_decision = 0;
        s->doubly_robust = here;
    }
    const uint32_t key = td_known_key(r, step->state, step->action);
    const double next =
        step->ending == TD_TERMINATED ? 0 : m->values[m->first_state + step->next_state];
    s->rho = m->policy[key] > 0 ? s->rho * m->policy[key] / step->propensity : 0; /* (5.3) */
    s->g += s->discount * step->reward;
    s->per_decision += s->rho * s->discount * step->reward;
    s->doubly_robust += s->rho * s->discount * (step->reward + m->gamma * next - m->values[key]);
    s->discount = td_next_power(s->discount, m->gamma);
    if (step->ending != TD_RUNNING) end_episode(s, step->weight, next);
    return TD_OK;
}

static td_estimate finish(const sampling *s, td_estimator_kind kind) {
    const spread of = s->of[kind];
    const bool is_weighted = kind == TD_BY_WEIGHTED_SAMPLING;
    const double count = is_weighted ? s->ratios : s->episodes, shift = of.sum / count,
                 squares = is_weighted ? of.squares - 2 * shift * s->weighted_by_ratio +
                                             shift * shift * s->squared_ratios
                                       : of.squares - shift * of.sum,
                 units = is_weighted ? s->ratios * s->ratios / s->squared_ratios : s->episodes;
    /* With no episode that the policy could have played, the sums are 0 for want of evidence. */
    if (!isfinite(shift) || (s->ratios == 0 && kind != TD_BY_DOUBLY_ROBUST))
        return (td_estimate){NAN, NAN};
    return (td_estimate){s->centre + shift,
                         units > 1 + 1e-9 ? sqrt(fmax(squares, 0) * units / (units - 1)) / count
                                          : NAN};
}

td_status td_score_policy(td_fitting *r, td_policy_scores *scores, td_error *error) {
    TRY(td_need_whole_paths(r->log, "--report summary", true, error));
    const td_estimate by_model = td_model_estimate(r, r->model->start);
    sampling s = {r, .centre = by_model.value};
    *scores = (td_policy_scores){.estimates[TD_BY_MODEL] = by_model};
    EACH_LINK (link, &r->model->starts) scores->episodes += link->weight;
    if (!r->log->reads_propensities) return TD_OK;
    TRY(td_visit_steps(r, sample_step, &s, error));
    for (td_estimator_kind kind = TD_BY_MODEL + 1; kind < TD_ESTIMATORS; kind++)
        scores->estimates[kind] = finish(&s, kind);
    scores->effective_episodes = s.ratios > 0 ? s.ratios * s.ratios / s.squared_ratios : 0;
    return TD_OK;
}
