#include "client/mod_host.h"

#include "client/terrain.h"
#include "mod/mods.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mod_host {
	struct mods *mods; /* kept from a stop to the reload, but never called */
	bool stopped;
	bool stencil;
	struct mod_flags flags;
	struct terrain *terrain;
	struct terrain_hooks terrain_hooks;
	struct target_hook target_hook;
};

static bool listens(const struct mod_host *host, enum vox_hook hook)
{
	return !host->stopped && mods_listen(host->mods, hook);
}

static void update_flags(struct mod_host *host)
{
	host->flags.overlay = listens(host, VOX_HOOK_OVERLAY);
	host->flags.frames = listens(host, VOX_HOOK_EXTRACT) || listens(host, VOX_HOOK_DRAW);
}

static void apply_changes(struct mod_host *host)
{
	uint32_t changes = mods_take_changes(host->mods);
	if (changes & MODS_CHANGED_FRAME_LISTENERS) {
		update_flags(host);
	}
	if (!host->terrain) {
		return;
	}
	if (changes & MODS_CHANGED_TERRAIN_LISTENERS) {
		terrain_raise(host->terrain, EPOCH_MODS);
	}
	if (changes & MODS_CHANGED_POLICY) {
		terrain_raise(host->terrain, EPOCH_POLICY);
	}
	if (changes & MODS_CHANGED_TINTS) {
		terrain_raise(host->terrain, EPOCH_TINT);
	}
}

static struct mod_host *host_of(struct terrain_hooks *hooks)
{
	return CONTAINER_OF(hooks, struct mod_host, terrain_hooks);
}

static struct mods_section section_of_terrain(const struct mod_host *host,
					      const struct neighbourhood *around)
{
	struct mods_section section = {.around = around, .pack = terrain_pack(host->terrain)};
	world_heights(terrain_world(host->terrain), &section.min_y, &section.height);
	return section;
}

static void decide(struct terrain_hooks *hooks, const struct neighbourhood *around,
		   struct visibility *out)
{
	struct mod_host *host = host_of(hooks);
	struct mods_section section = section_of_terrain(host, around);
	mods_decide(host->mods, &section, out);
	apply_changes(host);
}

static int lease(struct terrain_hooks *hooks, const struct neighbourhood *around,
		 struct plan **plan)
{
	struct mod_host *host = host_of(hooks);
	struct mods_section section = section_of_terrain(host, around);
	int error = mods_lease(host->mods, &section, plan);
	apply_changes(host);
	return error;
}

static void release(struct terrain_hooks *hooks, struct plan *plan)
{
	mods_release(plan);
	apply_changes(host_of(hooks));
}

static const struct recipe *recipe(struct terrain_hooks *hooks, state_id state)
{
	struct mod_host *host = host_of(hooks);
	return mods_recipe(host->mods, terrain_pack(host->terrain), state);
}

static void unhook_terrain(struct mod_host *host)
{
	if (host->terrain && terrain_hooks(host->terrain)) {
		terrain_set_hooks(host->terrain, nullptr);
	}
}

/* Terrain that no mod listens to keeps its plain path. */
static void hook_terrain(struct mod_host *host)
{
	bool decides = listens(host, VOX_HOOK_VISIBILITY);
	bool adds = listens(host, VOX_HOOK_GEOMETRY);
	bool has_recipes = !host->stopped && mods_have_recipes(host->mods);
	host->terrain_hooks = (struct terrain_hooks){
		.decide = decides ? decide : nullptr,
		.lease = adds || has_recipes ? lease : nullptr,
		.release = release,
		.recipe = has_recipes ? recipe : nullptr,
		.adds_to_air = adds || (has_recipes && mods_change_air(host->mods)),
	};
	if (host->terrain && (decides || adds || has_recipes)) {
		terrain_set_hooks(host->terrain, &host->terrain_hooks);
	}
}

static int configure_target(void *user, const struct target_request *candidate, bool *stencil)
{
	struct mod_host *host = user;
	int error = mods_configure_target(host->mods, candidate->width, candidate->height, stencil);
	apply_changes(host);
	return error;
}

int mod_host_create(struct mod_host **host, const struct mod_host_options *options,
		    const struct gpu_caps *caps)
{
	struct mod_host *made = malloc(sizeof(*made));
	if (!made) {
		return -ENOMEM;
	}
	*made = (struct mod_host){.stopped = true,
				  .stencil = caps && caps->stencil,
				  .flags.generation = 1,
				  .target_hook = {made, configure_target}};
	int error = mod_host_reload(made, options);
	if (error) {
		free(made);
		return error;
	}
	*host = made;
	return 0;
}

void mod_host_destroy(struct mod_host *host)
{
	if (host) {
		mod_host_stop(host);
		mods_destroy(host->mods);
		free(host);
	}
}

const struct mod_flags *mod_host_flags(const struct mod_host *host)
{
	return &host->flags;
}

uint64_t mod_host_call_count(const struct mod_host *host)
{
	return host->mods ? mods_call_count(host->mods) : 0;
}

void mod_host_set_terrain(struct mod_host *host, struct terrain *terrain)
{
	unhook_terrain(host);
	host->terrain = terrain;
	hook_terrain(host);
}

void mod_host_set_caps(struct mod_host *host, const struct gpu_caps *caps)
{
	host->stencil = caps && caps->stencil;
	if (!host->stopped) {
		mods_set_stencil(host->mods, host->stencil);
	}
}

const struct target_hook *mod_host_target_hook(struct mod_host *host)
{
	return listens(host, VOX_HOOK_TARGET) ? &host->target_hook : nullptr;
}

void mod_host_stop(struct mod_host *host)
{
	if (!host->stopped) {
		host->stopped = true;
		host->flags.generation++;
		update_flags(host);
		mods_stop(host->mods);
		unhook_terrain(host);
	}
}

int mod_host_reload(struct mod_host *host, const struct mod_host_options *options)
{
	mod_host_stop(host);
	mods_destroy(host->mods);
	host->mods = nullptr;
	struct mods_options load = {
		.paths = options->paths,
		.path_count = options->path_count,
		.settings = options->settings,
		.setting_count = options->setting_count,
		.states = options->states,
		.workers = options->workers,
		.generation = host->flags.generation,
		.stencil = host->stencil,
	};
	int error = mods_load(&host->mods, &load);
	if (!error) {
		host->stopped = false;
		update_flags(host);
		hook_terrain(host);
	}
	return error;
}

static void capture(const struct mod_view *from, struct mods_view *view)
{
	const struct camera *eye = &from->view->camera;
	const struct atmosphere *atmosphere = from->atmosphere;
	view->pack = from->pack;
	view->world = from->world;
	view->frame = (struct vox_frame){
		.size = sizeof(view->frame),
		.view = from->view_index,
		.sequence = from->frame_sequence,
		.x = eye->x,
		.y = eye->y,
		.z = eye->z,
		.yaw = eye->yaw,
		.pitch = eye->pitch,
		.fov = eye->fov,
		.seconds = from->seconds,
		.day_ticks = from->day_ticks,
		.tan_half_width = from->view->tan_half_width,
		.tan_half_height = from->view->tan_half_height,
		.fog_start = MIN(atmosphere->edge_fog_start, atmosphere->haze_start),
		.fog_end = MIN(atmosphere->edge_fog_end, atmosphere->haze_end),
		.width = (uint32_t)from->view->rect.width,
		.height = (uint32_t)from->view->rect.height,
		.distance = from->view->distance,
		.far_distance = from->view->far_distance,
		.overlay_state = from->overlay_state,
		.overlay_cancelled = from->overlay_cancelled,
		.has_stencil = from->target->stencil_bits > 0,
	};
	struct vox_frame *frame = &view->frame;
	memcpy(frame->forward, from->view->forward, sizeof(frame->forward));
	memcpy(frame->right, from->view->right, sizeof(frame->right));
	memcpy(frame->up, from->view->up, sizeof(frame->up));
	memcpy(frame->fog_color, atmosphere->fog_color, sizeof(frame->fog_color));
	snprintf(frame->dimension, sizeof(frame->dimension), "%s", from->dimension);
}

bool mod_host_cancels_overlay(struct mod_host *host, const struct mod_view *view)
{
	struct mods_view captured;
	capture(view, &captured);
	bool cancelled = mods_cancel_overlay(host->mods, &captured);
	apply_changes(host);
	return cancelled;
}

int mod_host_extract(struct mod_host *host, const struct mod_view *view, struct mod_store **store)
{
	struct mods_view captured;
	capture(view, &captured);
	int error = mods_extract(host->mods, &captured, store);
	apply_changes(host);
	return error;
}

void mod_host_draw(struct mod_host *host, const struct mod_store *store, struct draw_list *list)
{
	mods_draw(host->mods, store, list);
	apply_changes(host);
}

void mod_store_destroy(struct mod_store *store)
{
	mods_destroy_store(store);
}
