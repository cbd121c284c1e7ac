/* One view's level state, and the context of the frame hooks. */
#pragma once

#include "mod/call.h"

struct slot {
	const void *data; /* nullptr while it is absent */
	uint32_t size;
};

/* It holds nothing of its mods, and so outlives them. */
struct mod_store {
	uint32_t generation;
	struct vox_frame frame;
	struct pack *pack;
	struct slot *slots; /* by key */
	size_t slot_capacity;
	struct arena values;
	size_t bytes;
};

/* Each hook fills in its own part. */
struct frame_context {
	const struct mod_store *store;

	bool cancels_overlay;

	struct mod_store *filling;
	const struct world *world;
	size_t mod_bytes;

	struct draw_list *list;
	struct draw_state style;
};

/* Calls one listener as mod_call_fire() does, and commits its host writes if it stands. */
int frame_fire(struct mod *mod, enum vox_hook hook, const struct vox_frame *frame,
	       struct pack *pack, struct frame_context *context);
