/* The draw hook: Wire commands become commands of the packet's draw list. */
#include "mod/level_state.h"

#include <errno.h>
#include <string.h>

static_assert((int)VOX_OVERLAY == (int)DRAW_OVERLAY && (int)VOX_GREATER == (int)DRAW_GREATER &&
		      (int)VOX_STENCIL_INVERT == (int)DRAW_INVERT &&
		      (int)VOX_BACK_SIDE == (int)DRAW_BACK_FACES,
	      "the ABI's tags are used as they are");

int32_t op_set_style(struct mod_call *call, const struct mod_request *request)
{
	struct frame_context *context = call->context;
	const struct vox_style *style = request->in;
	bool uses_stencil = style->stencil_test || style->stencil_pass || style->stencil_depth_fail;
	if (uses_stencil && !context->store->frame.has_stencil) {
		return mod_refuse(call, "it uses stencil, and the target has none");
	}
	context->style = (struct draw_state){
		.stage = style->stage,
		.screen = style->screen,
		.no_color = style->no_color,
		.faces = style->sides,
		.depth_test = style->depth_test,
		.depth_write = style->depth_write,
		.stencil_test = style->stencil_test,
		.stencil_reference = style->stencil_reference,
		.stencil_pass = style->stencil_pass,
		.stencil_depth_fail = style->stencil_depth_fail,
		.fog = style->fog,
		.reads_depth = style->reads_depth,
		.gap = {style->gap[0], style->gap[1]},
		.gap_alpha = {style->gap_alpha[0], style->gap_alpha[1]},
		.boost = style->boost,
	};
	return 0;
}

typedef void converter(const struct mod_call *call, const void *items, uint32_t index,
		       struct draw_command *command);

static int32_t add_all(struct mod_call *call, const struct mod_request *request,
		       enum draw_kind kind, converter *convert)
{
	struct frame_context *context = call->context;
	for (uint32_t i = 0; i < request->count; i++) {
		struct draw_command command = {.kind = kind, .state = context->style};
		convert(call, request->in, i, &command);
		int error = draw_list_add(context->list, &command);
		if (error) {
			return error == -ENOMEM
				       ? mod_refuse_memory(call)
				       : mod_refuse(call, "the view has more than %d commands",
						    DRAW_MAX_COMMANDS);
		}
	}
	return 0;
}

static void convert_line(const struct mod_call *, const void *items, uint32_t index,
			 struct draw_command *command)
{
	const struct vox_line *line = (const struct vox_line *)items + index;
	memcpy(command->line.from, line->from, sizeof(line->from));
	memcpy(command->line.to, line->to, sizeof(line->to));
	command->line.width = line->width;
	command->color = line->color;
}

static void convert_box(const struct mod_call *, const void *items, uint32_t index,
			struct draw_command *command)
{
	const struct vox_box *box = (const struct vox_box *)items + index;
	memcpy(command->box.low, box->low, sizeof(box->low));
	memcpy(command->box.high, box->high, sizeof(box->high));
	command->box.edge_width = box->edge_width;
	command->color = box->color;
}

static void convert_quad(const struct mod_call *call, const void *items, uint32_t index,
			 struct draw_command *command)
{
	const struct vox_draw_quad *quad = (const struct vox_draw_quad *)items + index;
	command->quad = (struct draw_quad){.sprite = SPRITE_WHITE};
	for (int i = 0; i < 4; i++) {
		memcpy(command->quad.corner[i], &quad->corner[i].x,
		       sizeof(command->quad.corner[i]));
		memcpy(command->quad.uv[i], &quad->corner[i].u, sizeof(command->quad.uv[i]));
	}
	if (quad->texture) {
		/* Block textures, which animate, and the placeholder are sprites. */
		const char *name = mods_texture_name(call->mod->mods, quad->texture);
		command->quad.image =
			strstr(name, "block/") ? nullptr : pack_image(call->pack, name);
		command->quad.sprite =
			command->quad.image ? SPRITE_WHITE : pack_sprite(call->pack, name);
	}
	command->color = quad->color;
}

static void convert_text(const struct mod_call *, const void *items, uint32_t index,
			 struct draw_command *command)
{
	const struct vox_text *text = (const struct vox_text *)items + index;
	command->text = (struct draw_text){
		.text = text->text,
		.at = {text->at[0], text->at[1], text->at[2]},
		.size = text->size,
		.anchor = {text->anchor[0], text->anchor[1]},
		.wrap_width = text->wrap_width,
		.background = text->background,
		.shadow = text->shadow,
		.in_pixels = text->in_pixels,
	};
	command->color = text->color;
}

int32_t op_draw_lines(struct mod_call *call, const struct mod_request *request)
{
	return add_all(call, request, DRAW_LINE, convert_line);
}

int32_t op_draw_boxes(struct mod_call *call, const struct mod_request *request)
{
	return add_all(call, request, DRAW_BOX, convert_box);
}

int32_t op_draw_quads(struct mod_call *call, const struct mod_request *request)
{
	return add_all(call, request, DRAW_QUAD, convert_quad);
}

int32_t op_draw_texts(struct mod_call *call, const struct mod_request *request)
{
	return add_all(call, request, DRAW_TEXT, convert_text);
}

void mods_draw(struct mods *mods, const struct mod_store *store, struct draw_list *list)
{
	for (uint32_t i = 0; i < mods->count && store->generation == mods->generation; i++) {
		struct frame_context context = {.store = store, .list = list};
		size_t count = list->count;
		if (mod_listens(mods->order[i], VOX_HOOK_DRAW) &&
		    frame_fire(mods->order[i], VOX_HOOK_DRAW, &store->frame, store->pack,
			       &context) < 0) {
			draw_list_truncate(list, count);
		}
	}
}
