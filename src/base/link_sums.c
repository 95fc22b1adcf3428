#include "base/link_sums.h"

enum { FEWEST_SLOTS = 32 };

td_status td_double_link_slots(td_arena *arena, td_link_sums *sums, td_error *error) {
    td_link_sums larger = {.slot_count = td_most(FEWEST_SLOTS, 2 * sums->slot_count),
                           .count = sums->count};
    ALLOCATE(arena, larger.slots, larger.slot_count);
    EACH_LINK (link, sums) *td_link_slot(&larger, link->from, link->to) = *link;
    td_release(arena, sums->slots);
    *sums = larger;
    return TD_OK;
}
