/* One call of a mod, and the operations that the mod asks of the host meanwhile. */
#pragma once

#include "mod/registry.h"

struct mod_call {
	struct vox_call sdk;
	struct mod *mod;
	enum vox_hook hook;
	uint32_t lane;
	struct pack *pack; /* nullptr in hooks that have none */
	void *context;     /* the hook's own, for its operations */

	/* Host writes, which wait for mod_call_commit(). */
	uint32_t refresh, value;

	int error;        /* -EINVAL or -ENOMEM once the output is refused */
	uint32_t replied; /* bytes that the last operation wrote */
	uint32_t cost;    /* its fuel for work that the sizes of its buffers do not show */
	char why[WIRE_WHY_BYTES];
};

/* An operation's arguments. Its input has been checked against its description. */
struct mod_request {
	uint32_t argument;
	const void *in; /* a text has a NUL after it */
	uint32_t count; /* items, or bytes where the input has no type */
	void *out;      /* not aligned */
	uint32_t out_size;
};

/*
 * Calls the listener. On an error all its output is to be dropped: -EFAULT for a panic or trap,
 * and otherwise `call->error`. Nothing has been logged.
 */
int mod_call_run(struct mod_call *call, const void *input, size_t size);
/*
 * Runs it and reports a failure, once. A fault turns the listener off; so does refused output,
 * except in the terrain hooks.
 */
int mod_call_fire(struct mod_call *call, const void *input, size_t size);
void mod_call_commit(const struct mod_call *call);

/* The one way in from both kinds of mod. The buffers are known to be the mod's own. */
int32_t mod_call_host(struct mod_call *call, uint32_t op, uint32_t argument, const void *in,
		      uint32_t in_size, void *out, uint32_t out_size);

/* These refuse the call's whole output, and return VOX_REFUSED. */
PRINTF_LIKE(2) int32_t mod_refuse(struct mod_call *call, const char *format, ...);
int32_t mod_refuse_memory(struct mod_call *call);
/* Refuses a value that does not fit its description. */
bool mod_check(struct mod_call *call, const struct wire_type *type, const void *data, size_t size,
	       uint32_t count);

/* Writes the reply if it fits, and returns its size. */
int32_t mod_reply(struct mod_call *call, const struct mod_request *request, const void *data,
		  size_t size);
int32_t mod_reply_text(struct mod_call *call, const struct mod_request *request, const char *text);
/* For replies of a fixed size, which refuses any other room. Returns 0. */
int32_t mod_reply_exactly(struct mod_call *call, const struct mod_request *request,
			  const void *data, size_t size);

typedef int32_t mod_operation(struct mod_call *call, const struct mod_request *request);

mod_operation op_describe;                                    /* load.c */
mod_operation op_setting, op_setting_numbers, op_setting_key; /* settings.c */
mod_operation op_state_name, op_biome_name, op_texture;       /* names.c */
mod_operation op_state_set, op_set_has;                       /* state_set.c */
mod_operation op_read_cells, op_read_cell, op_match_cells;    /* section.c */
mod_operation op_set_section, op_set_cells, op_hide_set;      /* visibility.c */
mod_operation op_add_quads, op_tint_cells;                    /* geometry.c */
mod_operation op_recipe, op_recipe_quads;                     /* recipes.c */
mod_operation op_cancel_overlay, op_surface;                  /* level_state.c */
mod_operation op_key, op_find_key, op_put, op_get;            /* level_state.c */
mod_operation op_set_style, op_draw_lines, op_draw_boxes;     /* draw.c */
mod_operation op_draw_quads, op_draw_texts;                   /* draw.c */
mod_operation op_set_target;                                  /* target.c */

/* The ids that a call may use. */
struct wire_ids mod_call_ids(const struct mod_call *call);
/* The name behind a key that has been checked and is not 0. */
const char *mods_texture_name(const struct mods *mods, int32_t key);

/* Refuses an id that is not one of the mod's sets. */
const struct state_set *mod_call_set(struct mod_call *call, uint32_t id);
/* Matches the patterns, and keeps the answer. */
bool state_set_decide(const struct state_set *set, const struct states *states, state_id state);

static inline bool state_set_has(const struct state_set *set, const struct states *states,
				 state_id state)
{
	uint8_t answer = atomic_load_explicit(&set->answers[state], memory_order_relaxed);
	return answer ? answer - 1 : state_set_decide(set, states, state);
}
