#include "io/net_file.h"

#include "base/number.h"
#include "io/fields.h"
#include "methods/setting.h"

#include <math.h>
#include <strings.h>

enum { MOST_LINES = 1000, LARGEST_POOL = 10000000 };

/* The first five are the kinds of pool. */
enum { PROJECT = TD_OUTPUT_POOL + 1, COPY, RANGE, DECAY, UPDATE, OPTIMIZER };
static const char *const KEYWORDS[] = {"input",  "bias",    "context",   "hidden",
                                       "output", "project", "copy",      "range",
                                       "decay",  "update",  "optimizer", NULL};
const char *const td_activation_names[] = {"", "logistic", "relu", "linear", NULL};
const char *const td_optimizer_names[] = {"", "sgd", "adam", NULL};

typedef struct {
    td_records records;
    td_shape *shape;
    size_t at; /* the next word of the line */
    size_t inputs, outputs, weights;
    size_t declared_on[TD_MAX_POOLS];
} parser;

static const char *next_word(parser *p) {
    return p->at < p->records.fields.count ? p->records.fields.items[p->at++].text : "";
}

static bool take_word(parser *p, const char *word) {
    const bool here = p->at < p->records.fields.count &&
                      strcasecmp(p->records.fields.items[p->at].text, word) == 0;
    p->at += here;
    return here;
}

static td_status take_number(parser *p, const char *what, double most, double *number,
                             td_error *error) {
    return td_in_context(td_parse_number(next_word(p), false, 0, most, number, error), what, error);
}

/* An option is a word and its number. */
typedef struct {
    const char *name;
    double most, *number;
} option;

static td_status take_options(parser *p, const option *options, size_t count, td_error *error) {
    for (size_t i = 0; i < count;) {
        if (!take_word(p, options[i].name)) {
            i++;
            continue;
        }
        TRY(take_number(p, options[i].name, options[i].most, options[i].number, error));
        i = 0;
    }
    return TD_OK;
}

static size_t find_pool(const td_shape *shape, const char *name) {
    size_t index = 0;
    while (index < shape->pool_count && strcmp(shape->pools[index].name, name) != 0) index++;
    return index;
}

static td_status take_pool(parser *p, size_t *index, td_error *error) {
    const char *name = next_word(p);
    *index = find_pool(p->shape, name);
    return *index < p->shape->pool_count
               ? TD_OK
               : td_misuse(error, "there is no pool '%.40s'; declare it on an earlier line", name);
}

static td_status take_size(parser *p, td_pool *pool, td_error *error) {
    const bool is_input = pool->kind == TD_INPUT_POOL,
               is_edge = is_input || pool->kind == TD_OUTPUT_POOL;
    size_t *used = is_input ? &p->shape->inputs : &p->shape->outputs;
    const size_t wanted = is_input ? p->inputs : p->outputs;
    double size = 1;
    if (is_edge && *used < wanted && take_word(p, "auto"))
        size = (double)(wanted - *used);
    else if (pool->kind != TD_BIAS_POOL)
        TRY(td_in_context(td_parse_number(next_word(p), true, 1, LARGEST_POOL, &size, error),
                          "size", error));
    pool->size = (size_t)size;
    if (is_edge) *used += pool->size;
    return TD_OK;
}

static td_status read_pool(parser *p, td_pool_kind kind, td_error *error) {
    td_shape *shape = p->shape;
    const char *name = next_word(p);
    if (shape->pool_count == TD_MAX_POOLS)
        return td_misuse(error, "there are more than %d pools; use fewer", TD_MAX_POOLS);
    td_pool *pool = &shape->pools[shape->pool_count];
    if (!*name || strlen(name) >= sizeof pool->name || find_pool(shape, name) < shape->pool_count)
        return td_misuse(error,
                         "'%.40s' cannot name a pool; give it a new name of 1 to %zu letters", name,
                         sizeof pool->name - 1);
    *pool = (td_pool){.kind = kind, .gamma = NAN};
    memcpy(pool->name, name, strlen(name));
    p->declared_on[shape->pool_count++] = p->records.line;
    TRY(take_size(p, pool, error));
    if (td_is_source(pool)) return TD_OK;
    for (td_activation a = TD_LOGISTIC; !pool->activation && td_activation_names[a]; a++)
        if (take_word(p, td_activation_names[a])) pool->activation = a;
    if (!pool->activation) pool->activation = kind == TD_HIDDEN_POOL ? TD_LOGISTIC : TD_IDENTITY;
    REFUSE_IF(pool->activation == TD_RELU && kind == TD_OUTPUT_POOL,
              "a relu output stops learning once it is below 0; make it linear");
    return take_options(p, &(option){"gamma", 1, &pool->gamma}, kind == TD_OUTPUT_POOL, error);
}

static td_status read_projection(parser *p, td_error *error) {
    td_shape *shape = p->shape;
    td_projection link = {.alpha = NAN, .lambda = NAN, .range = NAN};
    TRY(take_pool(p, &link.from, error));
    TRY(take_pool(p, &link.to, error));
    const td_pool *from = &shape->pools[link.from], *to = &shape->pools[link.to];
    if (from == to)
        return td_misuse(error, "'%s' projects to itself; copy it into a context pool instead",
                         to->name);
    if (td_is_source(to))
        return td_misuse(error,
                         "'%s' is %s and takes no projection; project to a hidden or output pool",
                         to->name, KEYWORDS[to->kind]);
    if (!td_is_source(from) && link.from > link.to)
        return td_misuse(error,
                         "'%s' projects back to '%s', which could make a cycle; project to a later "
                         "pool, or copy into a context pool",
                         from->name, to->name);
    p->weights += from->size * to->size;
    if (shape->projection_count == TD_MAX_PROJECTIONS || p->weights > TD_MAX_WEIGHTS)
        return td_misuse(error, "there are more than %d projections or %d weights; use fewer",
                         TD_MAX_PROJECTIONS, TD_MAX_WEIGHTS);
    const option options[] = {{"alpha", TD_MAX_ALPHA, &link.alpha},
                              {"lambda", 1, &link.lambda},
                              {"range", 1e6, &link.range}};
    TRY(take_options(p, options, COUNT_OF(options), error));
    shape->projections[shape->projection_count++] = link;
    return TD_OK;
}

static td_status read_copy(parser *p, td_error *error) {
    size_t from = 0, to = 0;
    TRY(take_pool(p, &from, error));
    TRY(take_pool(p, &to, error));
    td_pool *context = &p->shape->pools[to];
    const td_pool *source = &p->shape->pools[from];
    if (context->kind != TD_CONTEXT_POOL || context->copies || td_is_source(source) ||
        source->size != context->size)
        return td_misuse(
            error,
            "cannot copy '%s' to '%s'; copy one hidden or output pool to a context pool "
            "of the same size",
            source->name, context->name);
    context->copies = true;
    context->copied = from;
    context->mu = 0.5;
    return take_options(p, &(option){"mu", 1, &context->mu}, 1, error);
}

static td_status read_optimizer(parser *p, td_error *error) {
    td_shape *shape = p->shape;
    size_t optimizer = 0;
    TRY(td_look_up("optimizer", next_word(p), td_optimizer_names, &optimizer, error));
    shape->optimizer = (td_optimizer)optimizer;
    const option options[] = {{"beta1", 0.999999, &shape->beta1},
                              {"beta2", 0.999999, &shape->beta2},
                              {"epsilon", 1, &shape->epsilon}};
    TRY(take_options(p, options, optimizer == TD_ADAM ? COUNT_OF(options) : 0, error));
    REFUSE_IF(shape->epsilon < 1e-12,
              "epsilon %g is too small for single precision; use 1e-12 to 1", shape->epsilon);
    return TD_OK;
}

static td_status read_statement(parser *p, td_error *error) {
    size_t keyword = 0, update = 0;
    p->at = 0;
    TRY(td_look_up("keyword", next_word(p), KEYWORDS, &keyword, error));
    switch (keyword) {
    case PROJECT: TRY(read_projection(p, error)); break;
    case COPY: TRY(read_copy(p, error)); break;
    case RANGE: TRY(take_number(p, "range", 1e6, &p->shape->range, error)); break;
    case DECAY: TRY(take_number(p, "decay", 1, &p->shape->decay, error)); break;
    case OPTIMIZER: TRY(read_optimizer(p, error)); break;
    case UPDATE:
        TRY(td_look_up("update", next_word(p), (const char *[]){"step", "episode", NULL}, &update,
                       error));
        p->shape->updates_per_episode = update;
        break;
    default: TRY(read_pool(p, (td_pool_kind)keyword, error));
    }
    const char *extra = next_word(p);
    return *extra ? td_misuse(error, "'%.40s' has no meaning here; remove it", extra) : TD_OK;
}

static td_status check_pool(const parser *p, size_t index, td_error *error) {
    const td_shape *shape = p->shape;
    const td_pool *pool = &shape->pools[index];
    bool receives = td_is_source(pool), sends = pool->kind == TD_OUTPUT_POOL;
    for (size_t i = 0; i < shape->projection_count; i++) {
        receives = receives || shape->projections[i].to == index;
        sends = sends || shape->projections[i].from == index;
    }
    for (size_t i = 0; i < shape->pool_count; i++)
        sends = sends || (shape->pools[i].copies && shape->pools[i].copied == index);
    if (pool->kind == TD_INPUT_POOL && shape->inputs != p->inputs)
        return td_misuse(
            error,
            "the network has %zu inputs and the environment gives %zu; change the size, "
            "or write auto",
            shape->inputs, p->inputs);
    if (pool->kind == TD_OUTPUT_POOL && shape->outputs != p->outputs)
        return td_misuse(
            error,
            "the network has %zu outputs and the environment gives %zu rewards; change "
            "the size, or write auto",
            shape->outputs, p->outputs);
    if (pool->kind == TD_CONTEXT_POOL && !pool->copies)
        return td_misuse(error, "nothing is copied into '%s'; add a copy line", pool->name);
    if (!receives || !sends)
        return td_misuse(error, "nothing projects %s '%s'; add a project line",
                         receives ? "from" : "to", pool->name);
    return TD_OK;
}

/* A fault in the description is TD_USAGE, with the records at its line, or at 0 if it has none. */
static td_status parse(td_arena *arena, td_arena *scratch, FILE *file, const char *name, parser *p,
                       td_error *error) {
    td_shape *shape = p->shape;
    td_records *r = &p->records;
    *shape = (td_shape){.text = "",
                        .range = NAN,
                        .optimizer = TD_SGD,
                        .beta1 = 0.9,
                        .beta2 = 0.999,
                        .epsilon = 1e-4};
    TRY(td_start_records(scratch, file, name, r, error));
    r->separator = TD_BLANKS;
    r->can_rewind = false;
    VECTOR(char) text = {0};
    for (size_t lines = 0;; lines++) {
        TRY(td_read_filled_record(r, error));
        if (!r->fields.count) break;
        if (lines == MOST_LINES)
            return td_misuse(error, "there are more than %d statements; use fewer", MOST_LINES);
        for (size_t i = 0; i < r->fields.count; i++)
            if (r->fields.items[i].text[0] == '#') r->fields.count = i;
        TRY(read_statement(p, error));
        for (size_t i = 0; i < r->fields.count; i++) {
            const td_field word = r->fields.items[i];
            if (strpbrk(word.text, " \t\r\n\"") || word.length > 60)
                return td_misuse(error, "'%.40s' is not one short word; rename it", word.text);
            RESERVE(arena, text, text.count + word.length + 2);
            text.count += (size_t)sprintf(text.items + text.count, "%s%c", word.text,
                                          i + 1 < r->fields.count ? ' ' : '\n');
        }
        shape->text = text.items;
    }
    r->line = 0;
    if (!shape->inputs || !shape->outputs)
        return td_misuse(error, "%s has no %s pool; add a line such as '%s main auto'", name,
                         shape->inputs ? "output" : "input", shape->inputs ? "output" : "input");
    for (size_t i = 0; i < shape->pool_count; i++) {
        r->line = p->declared_on[i];
        TRY(check_pool(p, i, error));
    }
    return TD_OK;
}

td_status td_read_net(td_arena *arena, FILE *file, const char *name, size_t inputs, size_t outputs,
                      td_shape *shape, td_error *error) {
    SCOPED_ARENA(scratch);
    parser p = {.shape = shape, .inputs = inputs, .outputs = outputs};
    const td_status status = parse(arena, &scratch, file, name, &p, error);
    if (status == TD_USAGE && p.records.line) td_blame_line(name, p.records.line, error);
    return status == TD_OK ? TD_OK : TD_FAILED;
}

td_status td_read_net_text(td_arena *arena, const char *text, size_t inputs, size_t outputs,
                           td_shape *shape, td_error *error) {
    SCOPED_ARENA(scratch);
    FILE *file = NULL;
    TRY(td_open_text(&scratch, text, &file, error));
    parser p = {.shape = shape, .inputs = inputs, .outputs = outputs};
    return parse(arena, &scratch, file, "the network", &p, error);
}

td_status td_describe_layers(td_arena *arena, const td_options *o, bool logistic,
                             const char *adam_words, const char **text, td_error *error) {
    const td_numbers hidden = o->hidden;
    const char *activation = o->activation > TD_LOGISTIC ? td_activation_names[o->activation] : "";
    *text = "input layer0 auto\nbias bias\n";
    if (o->optimizer == TD_ADAM)
        NEED(*text = td_format(arena, "optimizer adam%s\n%s", adam_words, *text));
    for (size_t i = 1; i <= hidden.count + 1; i++) {
        const char *pool =
            i <= hidden.count
                ? td_format(arena, "hidden layer%zu %.15g %s", i, hidden.items[i - 1], activation)
                : td_format(arena, "output layer%zu auto %s", i, logistic ? "logistic" : "linear");
        NEED(pool);
        NEED(*text = td_format(arena, "%s%s\nproject layer%zu layer%zu\nproject bias layer%zu\n",
                               *text, pool, i - 1, i, i));
    }
    return TD_OK;
}
