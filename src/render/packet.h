/*
 * Everything that one view of one frame is drawn from: written during extraction, then frozen and
 * lent to drawing and to deferred consumers. Leases are taken and dropped on the owner thread; any
 * thread may read a packet that is leased on its behalf.
 */
#pragma once

#include "base/draw_list.h"
#include "cull/view.h"
#include "pack/pack.h"
#include "render/atmosphere.h"
#include "world/thing_list.h"

constexpr int PACKET_LIMIT = 3;

struct mod_store;

struct frame_identity {
	uint64_t sequence; /* shared by the views of one frame */
	uint32_t view;
	uint32_t world_lifetime;
	uint32_t resource_generation, target_generation, mod_generation;
};

struct frame_packet {
	struct frame_identity identity;
	struct view view;
	double clock_s; /* as in struct scene */
	struct atmosphere atmosphere;
	struct pack *pack; /* retained until the last lease ends */

	/* Each belongs to this slot for good, and is emptied when the slot is next extracted. */
	struct thing_list things;
	struct draw_list draws;
	struct mod_store *state; /* nullptr until a mod has a key */

	uint32_t leases;
};

/* A zeroed ring is ready. */
struct packet_ring {
	struct frame_packet slots[PACKET_LIMIT];
};

/* A free slot with one lease, or nullptr while all are held: extraction must then wait. */
struct frame_packet *packet_begin(struct packet_ring *ring, struct pack *pack);
/* No packet is leased, and their level states have been destroyed. */
void packet_ring_finish(struct packet_ring *ring);
uint32_t packet_ring_live(const struct packet_ring *ring);

const struct frame_packet *packet_lease(const struct frame_packet *packet);
/* The last one frees the slot. Accepts nullptr. */
void packet_release(const struct frame_packet *packet);
