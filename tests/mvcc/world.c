#include "world.h"

#include "workloads/page_builder.h"

struct world *world_reset(void)
{
    static struct world world;

    world = (struct world){
        .segments = {{world.subtrans, 1}, {world.offsets, 1}, {world.members, 1}},
        .logs = {.complete = true,
                 .clog = {.bits = world.clog, .page_count = 1},
                 .subtrans = {&world.segments[0], 1},
                 .multis = {{&world.segments[1], 1}, {&world.segments[2], 1}, MULTI_FIRST_ID, 1}},
    };
    return &world;
}

void world_end(struct world *world, uint32_t xid, enum xact_status status)
{
    clog_record(world->clog, 0, xid, status);
}

void world_set_parent(struct world *world, uint32_t xid, uint32_t parent)
{
    store_u32(world->subtrans + xid * 4, parent);
}

uint32_t world_add_multi(struct world *world, const struct multi_member *members, size_t count)
{
    struct multixacts *multis = &world->logs.multis;

    store_u32(world->offsets + multis->next_id * 4, multis->next_offset);
    for (size_t i = 0; i < count; i++) {
        const struct member_position at = multi_member_locate(multis->next_offset++);

        world->members[at.status_byte] = (uint8_t)members[i].status;
        store_u32(world->members + at.xid_byte, members[i].xid);
    }
    return multis->next_id++;
}

uint8_t *page_add(uint8_t *page, struct header header)
{
    uint8_t *tuple = page_append(page, TUPLE_MIN_BYTES);

    store_u32(tuple + TUPLE_XMIN_AT, header.xmin);
    store_u32(tuple + TUPLE_XMAX_AT, header.xmax);
    store_u32(tuple + TUPLE_COMMAND_AT, header.command);
    tuple_set_infomask(tuple, header.infomask);
    return tuple;
}
