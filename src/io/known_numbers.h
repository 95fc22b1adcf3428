/* Numbers that have been read before. Data is rounded, so most come up again and again, and strtod
 * is slow. Each text has one place, which the last to need it keeps. */
#ifndef TD_IO_KNOWN_NUMBERS_H
#define TD_IO_KNOWN_NUMBERS_H

#include "io/split.h"

typedef struct {
    td_name_key text;
    double number;
} td_known_number;

/* All zero needs td_size_known_numbers first. */
typedef struct {
    td_known_number *places;
    size_t count, added; /* of places, a power of two; and of numbers, since it last grew */
} td_known_numbers;

static inline td_known_number *td_place_of_number(const td_known_numbers *known,
                                                  const td_field *field) {
    return &known->places[td_spread_key(field->key) & (known->count - 1)];
}

static inline bool td_recall_number(const td_known_numbers *known, const td_field *field,
                                    double *number) {
    const td_known_number *place = td_place_of_number(known, field);
    *number = place->number;
    return field->length && td_same_key(place->text, field->key);
}

/* A longer text's key is only a hash, which another might share. */
static inline void td_remember_number(td_known_numbers *known, const td_field *field,
                                      double number) {
    if (field->length > TD_SHORT_NAME) return;
    td_known_number *place = td_place_of_number(known, field);
    place->text.low = field->key.low;
    place->text.high = field->key.high;
    place->number = number;
    known->added++;
}

/* Starts afresh with more places, if it has had more numbers than places. */
static inline td_status td_size_known_numbers(td_arena *arena, td_known_numbers *known,
                                              td_error *error) {
    enum { FEWEST = 1 << 10, MOST = 1 << 18, GROWTH = 4 };
    if (known->added < known->count || known->count == MOST) return TD_OK;
    td_known_numbers larger = {.count = td_most(FEWEST, GROWTH * known->count)};
    ALLOCATE(arena, larger.places, larger.count);
    td_release(arena, known->places);
    *known = larger;
    return TD_OK;
}

#endif
