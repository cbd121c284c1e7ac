#include "mod/call.h"

#include "base/clock.h"
#include "base/log.h"
#include "mod/code.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

constexpr int LOG_LINES_A_MINUTE = 100;

#define IN(hook) HOOK_BIT(VOX_HOOK_##hook)
#define IN_SECTIONS (IN(VISIBILITY) | IN(GEOMETRY) | IN(RECIPE))
constexpr uint32_t IN_ANY = UINT32_MAX;
#define IN_LISTENERS (~IN(DESCRIBE))

static const char *const hook_names[] = {
	[VOX_HOOK_DESCRIBE] = "vox_mod_entry",
	[VOX_HOOK_SETUP] = "setup",
	[VOX_HOOK_VISIBILITY] = "mesh_visibility",
	[VOX_HOOK_GEOMETRY] = "add_section_geometry",
	[VOX_HOOK_RECIPE] = "recipe",
	[VOX_HOOK_OVERLAY] = "screen_overlay",
	[VOX_HOOK_EXTRACT] = "extract_level_render_state",
	[VOX_HOOK_DRAW] = "draw",
	[VOX_HOOK_TARGET] = "configure_main_render_target",
};

int32_t mod_refuse(struct mod_call *call, const char *format, ...)
{
	if (!call->error) {
		va_list arguments;
		va_start(arguments, format);
		vsnprintf(call->why, sizeof(call->why), format, arguments);
		va_end(arguments);
		call->error = -EINVAL;
	}
	return VOX_REFUSED;
}

int32_t mod_refuse_memory(struct mod_call *call)
{
	mod_refuse(call, "out of memory");
	call->error = -ENOMEM;
	return VOX_REFUSED;
}

bool mod_check(struct mod_call *call, const struct wire_type *type, const void *data, size_t size,
	       uint32_t count)
{
	struct wire_ids ids = mod_call_ids(call);
	if (!wire_check(type, data, size, count, &ids, call->why)) {
		call->error = -EINVAL;
	}
	return !call->error;
}

int32_t mod_reply(struct mod_call *call, const struct mod_request *request, const void *data,
		  size_t size)
{
	if (size && size <= request->out_size) {
		memcpy(request->out, data, size);
		call->replied = (uint32_t)size;
	}
	return (int32_t)size;
}

int32_t mod_reply_text(struct mod_call *call, const struct mod_request *request, const char *text)
{
	return mod_reply(call, request, text, strlen(text) + 1) - 1;
}

int32_t mod_reply_exactly(struct mod_call *call, const struct mod_request *request,
			  const void *data, size_t size)
{
	if (request->out_size != size) {
		return mod_refuse(call, "it has %u bytes of room for a reply of %zu",
				  request->out_size, size);
	}
	mod_reply(call, request, data, size);
	return 0;
}

static int32_t op_panic(struct mod_call *call, const struct mod_request *request)
{
	mod_refuse(call, "%s", (const char *)request->in);
	return 0;
}

static int32_t op_log(struct mod_call *call, const struct mod_request *request)
{
	static const enum log_level levels[] = {LOG_LEVEL_ERROR, LOG_LEVEL_WARN, LOG_LEVEL_INFO,
						LOG_LEVEL_DEBUG};
	struct mod *mod = call->mod;
	if (request->argument >= ARRAY_LEN(levels)) {
		return mod_refuse(call, "%u is not a log level", request->argument);
	}
	int64_t now_ns = clock_now_ns();
	if (now_ns >= mod->log_until_ns) {
		mod->log_until_ns = now_ns + 60 * NS_PER_S;
		mod->log_lines = 0;
	}
	uint32_t line = mod->log_lines++;
	if (line < LOG_LINES_A_MINUTE) {
		log_write(levels[request->argument], "mod %s: %s", mod->manifest.id,
			  (const char *)request->in);
	} else if (line == LOG_LINES_A_MINUTE) {
		log_write(levels[request->argument],
			  "mod %s: its log is dropped for the rest of this minute",
			  mod->manifest.id);
	}
	return 0;
}

static int32_t op_refresh(struct mod_call *call, const struct mod_request *request)
{
	uint32_t bits = request->argument;
	if (!bits || bits > (VOX_REFRESH_VISIBILITY | VOX_REFRESH_TINTS)) {
		return mod_refuse(call, "%u is not a set of vox_refresh_bit", bits);
	}
	call->refresh |= bits;
	call->value = *(const uint32_t *)request->in;
	return 0;
}

struct operation {
	const char *name;
	mod_operation *run;
	uint32_t hooks;
	uint32_t least, most; /* items of input */
	bool text;
	const struct wire_type *type; /* nullptr for bytes */
};

#define NAMED(name) "vox_" #name, op_##name
#define NOTHING 0, 0, false, nullptr
#define TEXT 0, VOX_MAX_TEXT, true, nullptr
#define BYTES(most) 0, most, false, nullptr
#define ONE(type) 1, 1, false, &wire_##type
#define MANY(type, most) 0, most, false, &wire_##type

static const struct operation operations[] = {
	[VOX_OP_DESCRIBE] = {NAMED(describe), IN(DESCRIBE), BYTES(VOX_MAX_VALUE_BYTES)},
	[VOX_OP_PANIC] = {NAMED(panic), IN_ANY, TEXT},
	[VOX_OP_LOG] = {NAMED(log), IN_LISTENERS, TEXT},
	[VOX_OP_REFRESH] = {NAMED(refresh), IN(OVERLAY) | IN(EXTRACT) | IN(TARGET), ONE(word)},
	[VOX_OP_SETTING] = {NAMED(setting), IN(SETUP), TEXT},
	[VOX_OP_SETTING_NUMBERS] = {NAMED(setting_numbers), IN(SETUP), TEXT},
	[VOX_OP_SETTING_KEY] = {NAMED(setting_key), IN(SETUP), NOTHING},
	[VOX_OP_STATE_NAME] = {NAMED(state_name), IN_LISTENERS, NOTHING},
	[VOX_OP_BIOME_NAME] = {NAMED(biome_name), IN_LISTENERS, NOTHING},
	[VOX_OP_STATE_SET] = {NAMED(state_set), IN(SETUP), TEXT},
	[VOX_OP_SET_HAS] = {NAMED(set_has), IN_LISTENERS, ONE(state)},
	[VOX_OP_TEXTURE] = {NAMED(texture), IN_LISTENERS & ~IN(TARGET), TEXT},
	[VOX_OP_READ_CELLS] = {NAMED(read_cells), IN_SECTIONS, NOTHING},
	[VOX_OP_READ_CELL] = {NAMED(read_cell), IN_SECTIONS, ONE(triple)},
	[VOX_OP_MATCH_CELLS] = {NAMED(match_cells), IN_SECTIONS, NOTHING},
	[VOX_OP_SET_SECTION] = {NAMED(set_section), IN(VISIBILITY), ONE(section_visibility)},
	[VOX_OP_SET_CELLS] = {NAMED(set_cells), IN(VISIBILITY),
			      MANY(cell_visibility, SECTION_CELLS)},
	[VOX_OP_HIDE_SET] = {NAMED(hide_set), IN(VISIBILITY), NOTHING},
	[VOX_OP_ADD_QUADS] = {NAMED(add_quads), IN(GEOMETRY) | IN(RECIPE),
			      MANY(quad, VOX_MAX_SECTION_QUADS)},
	[VOX_OP_RECIPE] = {"vox_add_recipe", op_recipe, IN(SETUP), ONE(recipe)},
	[VOX_OP_RECIPE_QUADS] = {NAMED(recipe_quads), IN(SETUP), MANY(quad, VOX_MAX_CELL_QUADS)},
	[VOX_OP_TINT_CELLS] = {NAMED(tint_cells), IN(RECIPE), MANY(cell_tint, SECTION_CELLS)},
	[VOX_OP_CANCEL_OVERLAY] = {NAMED(cancel_overlay), IN(OVERLAY), NOTHING},
	[VOX_OP_SURFACE] = {NAMED(surface), IN(EXTRACT), ONE(pair)},
	[VOX_OP_KEY] = {"vox_add_key", op_key, IN(SETUP), ONE(key)},
	[VOX_OP_FIND_KEY] = {NAMED(find_key), IN(SETUP), TEXT},
	[VOX_OP_PUT] = {NAMED(put), IN(EXTRACT), BYTES(VOX_MAX_VALUE_BYTES)},
	[VOX_OP_GET] = {NAMED(get), IN(EXTRACT) | IN(DRAW), NOTHING},
	[VOX_OP_SET_STYLE] = {NAMED(set_style), IN(DRAW), ONE(style)},
	[VOX_OP_DRAW_LINES] = {NAMED(draw_lines), IN(DRAW), MANY(line, DRAW_MAX_COMMANDS)},
	[VOX_OP_DRAW_BOXES] = {NAMED(draw_boxes), IN(DRAW), MANY(box, DRAW_MAX_COMMANDS)},
	[VOX_OP_DRAW_QUADS] = {NAMED(draw_quads), IN(DRAW), MANY(draw_quad, DRAW_MAX_COMMANDS)},
	[VOX_OP_DRAW_TEXTS] = {NAMED(draw_texts), IN(DRAW), MANY(text, DRAW_MAX_COMMANDS)},
	[VOX_OP_SET_TARGET] = {NAMED(set_target), IN(TARGET), ONE(depth)},
};

static int32_t run_with_text(struct mod_call *call, const struct operation *operation,
			     struct mod_request request)
{
	char text[VOX_MAX_TEXT + 1];
	memcpy(text, request.in, request.count);
	text[request.count] = '\0';
	if (strlen(text) != request.count) {
		return mod_refuse(call, "%s was given a text with a NUL in it", operation->name);
	}
	request.in = text;
	return operation->run(call, &request);
}

int32_t mod_call_host(struct mod_call *call, uint32_t op, uint32_t argument, const void *in,
		      uint32_t in_size, void *out, uint32_t out_size)
{
	static const uint64_t no_input;
	call->replied = call->cost = 0;
	if (call->error) {
		return VOX_REFUSED;
	}
	if (op >= ARRAY_LEN(operations)) {
		return mod_refuse(call, "operation %u needs a newer voxkiosk", op);
	}
	const struct operation *operation = &operations[op];
	const struct wire_type *type = operation->type;
	uint32_t item_size = type ? type->size : 1;
	struct mod_request request = {argument, in_size ? in : &no_input, in_size / item_size, out,
				      out_size};
	if (!(operation->hooks & HOOK_BIT(call->hook))) {
		return mod_refuse(call, "%s may not be called there", operation->name);
	}
	if (request.count < operation->least || request.count > operation->most) {
		return mod_refuse(call, "%s was given %u %s, and takes %s%u", operation->name,
				  request.count, type ? "items" : "bytes",
				  operation->least ? "" : "at most ", operation->most);
	}
	if (in_size % item_size || (type && (uintptr_t)request.in % type->alignment)) {
		return mod_refuse(call, "%s was given a partial or misaligned item",
				  operation->name);
	}
	if (type && !mod_check(call, type, request.in, in_size, request.count)) {
		return VOX_REFUSED;
	}
	return operation->text ? run_with_text(call, operation, request)
			       : operation->run(call, &request);
}

int mod_call_run(struct mod_call *call, const void *input, size_t size)
{
	struct mod_code *code = call->mod->code;
	int32_t status = VOX_OK;
	atomic_fetch_add_explicit(&call->mod->mods->calls, 1, memory_order_relaxed);
	int error = code->call(code, call, input, size, &status);
	if (error || status == VOX_OK || call->error == -ENOMEM) {
		return error ? error : call->error;
	}
	char message[sizeof(call->why)];
	memcpy(message, call->why, sizeof(message));
	if (status == VOX_PANIC) {
		snprintf(call->why, sizeof(call->why), "panic: %.240s",
			 call->error ? message : "no message");
	} else {
		snprintf(call->why, sizeof(call->why), "it returned %d, which is no status%s%.200s",
			 status, call->error ? ", after: " : "", call->error ? message : "");
	}
	return -EFAULT;
}

int mod_call_fire(struct mod_call *call, const void *input, size_t size)
{
	int error = mod_call_run(call, input, size);
	if (!error) {
		return 0;
	}
	struct mod *mod = call->mod;
	uint32_t bit = HOOK_BIT(call->hook);
	bool terrain = bit & IN_SECTIONS;
	const char *outcome = call->hook == VOX_HOOK_TARGET ? "the target is refused, and " : "";
	if (error == -EFAULT || (error == -EINVAL && !terrain)) {
		mod->enabled &= ~bit;
		mod->mods->changes |=
			terrain ? MODS_CHANGED_TERRAIN_LISTENERS : MODS_CHANGED_FRAME_LISTENERS;
		if (!(atomic_fetch_or(&mod->faulted, bit) & bit)) {
			log_error("mod %s: %s: %s; %sthat listener is off until mods are reloaded",
				  mod->manifest.id, hook_names[call->hook], call->why, outcome);
		}
	} else if (!(atomic_fetch_or(&mod->refusal_logged, bit) & bit)) {
		log_error("mod %s: %s: %s; such output is refused whole", mod->manifest.id,
			  hook_names[call->hook], call->why);
	}
	return error;
}

void mod_call_commit(const struct mod_call *call)
{
	if (call->refresh) {
		call->mod->value = call->value;
		call->mod->mods->changes |= call->refresh;
	}
}
