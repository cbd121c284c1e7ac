/* configure_main_render_target. All its listeners are one transaction. */
#include "mod/call.h"

#include "base/log.h"

#include <errno.h>

/* By bit of enum vox_target_need. */
static const char *const need_names[] = {
	"stencil, which does not work on this device",
	"extra colour attachments",
	"MSAA",
	"no depth",
	"custom size",
	"custom usage",
	"raw GPU objects",
	"clear colour",
	"colour policy",
	"alpha policy",
};

void mod_check_target_needs(struct mod *mod)
{
	uint32_t bit = HOOK_BIT(VOX_HOOK_TARGET);
	uint32_t unmet = mod->manifest.target_needs & ~(mod->mods->stencil ? VOX_NEED_STENCIL : 0U);
	if (!unmet) {
		mod->enabled |= mod->manifest.hooks & bit & ~mod->faulted;
		mod->needs_refused = false;
		return;
	}
	mod->enabled &= ~bit;
	if (!mod->needs_refused) {
		size_t need = (size_t)__builtin_ctz(unmet);
		log_error("mod %s: UnsupportedMainTargetCapability: %s; its target listener stays "
			  "off",
			  mod->manifest.id,
			  need < ARRAY_LEN(need_names) ? need_names[need] : "an unknown need");
		mod->needs_refused = true;
	}
}

void mods_set_stencil(struct mods *mods, bool stencil)
{
	mods->stencil = stencil;
	for (uint32_t i = 0; i < mods->count; i++) {
		mod_check_target_needs(mods->order[i]);
	}
}

int32_t op_set_target(struct mod_call *call, const struct mod_request *request)
{
	uint32_t depth = *(const uint32_t *)request->in;
	if (depth == VOX_DEPTH_STENCIL && !(call->mod->manifest.target_needs & VOX_NEED_STENCIL)) {
		return mod_refuse(call, "it asks for stencil without VOX_NEED_STENCIL");
	}
	*(uint32_t *)call->context = depth;
	return 0;
}

int mods_configure_target(struct mods *mods, uint32_t width, uint32_t height, bool *stencil)
{
	struct mod_call calls[MODS_LIMIT];
	uint32_t depth = VOX_DEPTH;
	for (uint32_t i = 0; i < mods->count; i++) {
		struct vox_target target = {sizeof(target), width, height, depth};
		calls[i] = (struct mod_call){
			.mod = mods->order[i], .hook = VOX_HOOK_TARGET, .context = &depth};
		if (mod_listens(mods->order[i], VOX_HOOK_TARGET) &&
		    mod_call_fire(&calls[i], &target, sizeof(target)) < 0) {
			return -EINVAL;
		}
	}
	for (uint32_t i = 0; i < mods->count; i++) {
		mod_call_commit(&calls[i]);
	}
	*stencil = depth == VOX_DEPTH_STENCIL;
	return 0;
}
