#include "model/matrix.h"

#include "base/threads.h"

#define EACH_STEP_BACKWARDS(s, paths)                                                              \
    for (const td_path_step *(s) = (paths).count ? (paths).steps + (paths).count : NULL;           \
         (s) && (s)-- > (paths).steps;)

enum { AHEAD = 48 }; /* links to prefetch, so that the waits for memory overlap */

static bool is_kept(td_link link) { return link.from != link.to && link.weight > 0; }

static td_status sort_links(td_arena *arena, const td_system *system, td_matrix *m,
                            td_error *error) {
    const td_link *links = system->links.items;
    ALLOCATE(arena, m->first, m->size + 2);
    ALLOCATE(arena, m->to, system->links.count + AHEAD);
    ALLOCATE(arena, m->weight, system->links.count);
    for (size_t k = 0; k < system->links.count; k++)
        m->first[links[k].from + 2] += is_kept(links[k]);
    for (size_t i = 0; i < m->size; i++) m->first[i + 2] += m->first[i + 1];
    for (size_t k = 0; k < system->links.count; k++) {
        if (!is_kept(links[k])) continue;
        const uint32_t place = m->first[links[k].from + 1]++;
        m->to[place] = links[k].to;
        m->weight[place] = links[k].weight;
    }
    return TD_OK;
}

td_status td_lay_out_system(td_arena *arena, const td_system *system, td_matrix *m,
                            td_error *error) {
    *m = (td_matrix){system->size, .paths = system->paths};
    double **vectors[] = {&m->scale, &m->leak, &m->b, &m->diagonal};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) ALLOCATE(arena, *vectors[i], m->size);
    TRY(sort_links(arena, system, m, error));
    double rewards = 0;
    EACH_STEP_BACKWARDS (s, m->paths) {
        rewards = s->from ? s->reward + m->paths.decay * rewards : 0;
        m->b[s->from] += s->share * rewards;
        m->scale[s->from] += s->share;
    }
    for (size_t i = 0; i < m->size; i++) {
        double listed = system->leak[i];
        for (size_t k = m->first[i]; k < m->first[i + 1]; k++) listed += m->weight[k];
        const bool is_empty = listed + m->scale[i] == 0;
        const double total = is_empty ? 1 : listed + m->scale[i];
        for (size_t k = m->first[i]; k < m->first[i + 1]; k++) m->weight[k] /= total;
        m->leak[i] = system->leak[i] / total;
        m->diagonal[i] = listed / total;
        if (is_empty && system->reward[i] == 0) m->leak[i] = m->diagonal[i] = 1;
        m->b[i] = (m->b[i] + system->reward[i]) / total;
        m->scale[i] = 1 / total;
    }
    return TD_OK;
}

typedef struct {
    const td_matrix *matrix;
    const void *x;
    void *product;
} multiplication;

static td_two_numbers multiply_rows(const void *data, size_t from, size_t to) {
    const multiplication *job = data;
    const td_matrix *m = job->matrix;
    const double *restrict x = job->x;
    double *restrict product = job->product;
    for (size_t i = from, k = m->first[from]; i < to; i++) {
        double sum = m->diagonal[i] * x[i];
        for (; k < m->first[i + 1]; k++) {
            __builtin_prefetch(&x[m->to[k + AHEAD]]);
            sum -= m->weight[k] * x[m->to[k]];
        }
        product[i] = sum;
    }
    return (td_two_numbers){0, 0};
}

/* Each step of a path adds its share of its lambda-return's error, which sums the later one-step
 * errors. (12.3) */
void td_multiply(const td_matrix *m, const double *x, double *product) {
    td_sum_blocks(m->size, multiply_rows, &(multiplication){m, x, product});
    const td_paths paths = m->paths;
    double sum = 0;
    EACH_STEP_BACKWARDS (s, paths) {
        sum = s->from ? x[s->from] - paths.gamma * x[s->to] + paths.decay * sum : 0;
        product[s->from] += s->share * m->scale[s->from] * sum;
    }
}

static td_two_numbers multiply_rows_finely(const void *data, size_t from, size_t to) {
    const multiplication *job = data;
    const td_matrix *m = job->matrix;
    const td_wide *x = job->x;
    td_wide *product = job->product;
    for (size_t i = from, k = m->first[from]; i < to; i++) {
        td_wide sum = td_wide_times(x[i], m->leak[i]);
        for (; k < m->first[i + 1]; k++) {
            __builtin_prefetch(&x[m->to[k + AHEAD]]);
            sum = td_wide_sum(sum,
                              td_wide_times(td_wide_difference(x[i], x[m->to[k]]), m->weight[k]));
        }
        product[i] = sum;
    }
    return (td_two_numbers){0, 0};
}

void td_multiply_finely(const td_matrix *m, const td_wide *x, td_wide *product) {
    td_sum_blocks(m->size, multiply_rows_finely, &(multiplication){m, x, product});
    td_wide sum = {0, 0};
    EACH_STEP_BACKWARDS (s, m->paths) {
        const td_wide one_step =
            td_wide_difference(x[s->from], td_wide_times(x[s->to], m->paths.gamma));
        sum = s->from ? td_wide_sum(one_step, td_wide_times(sum, m->paths.decay)) : (td_wide){0, 0};
        product[s->from] =
            td_wide_sum(product[s->from], td_wide_times(sum, s->share * m->scale[s->from]));
    }
}

bool td_spread_marks(const td_matrix *m, uint32_t *distances, uint32_t most_links) {
    for (uint32_t distance = 1; distance <= most_links; distance++) {
        bool has_spread = false, lies_ahead = false;
        for (size_t i = 0; i < m->size; i++)
            for (size_t k = m->first[i]; !distances[i] && k < m->first[i + 1]; k++)
                if (distances[m->to[k]] == distance) {
                    distances[i] = distance + 1;
                    has_spread = true;
                }
        EACH_STEP_BACKWARDS (s, m->paths) {
            lies_ahead = s->from && (lies_ahead || distances[s->to] == distance);
            if (!lies_ahead || distances[s->from]) continue;
            distances[s->from] = distance + 1;
            has_spread = true;
        }
        if (!has_spread) return true;
    }
    return false;
}
