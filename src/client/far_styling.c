#include "client/far_styling.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With room for `count` restylings. */
static struct far_styling *make_styling(struct far_style style, size_t count)
{
	struct far_styling *styling =
		calloc(1, sizeof(*styling) + count * sizeof(*styling->restylings));
	if (styling) {
		styling->references = 1;
		styling->style = style;
		styling->style.restylings = styling->restylings;
		pack_retain(style.pack);
	}
	return styling;
}

struct far_styling *far_styling_create(struct pack *pack, bool has_sky, uint64_t revision)
{
	return make_styling(
		(struct far_style){.pack = pack, .has_sky = has_sky, .revision = revision}, 0);
}

static struct far_look look_of_recipe(struct pack *pack, state_id state,
				      const struct recipe *recipe)
{
	if (recipe->hidden) {
		return (struct far_look){};
	}
	struct block block = recipe->replacement ? *recipe->replacement : *pack_block(pack, state);
	block.fluid = pack_block(pack, state)->fluid;
	return far_look_of(pack, &block, recipe->tinted ? &recipe->tint : nullptr);
}

int far_styling_extend(struct far_styling **styling, struct terrain_hooks *hooks)
{
	struct far_styling *old = *styling;
	struct far_styling *grown = nullptr;
	uint32_t count = states_count(pack_states(old->style.pack));
	for (uint32_t state = old->states_asked; hooks->recipe && state < count; state++) {
		const struct recipe *recipe = hooks->recipe(hooks, (state_id)state);
		if (!recipe) {
			continue;
		}
		if (!grown) {
			grown = make_styling(old->style,
					     old->style.restyling_count + count - state);
			if (!grown) {
				return -ENOMEM;
			}
			memcpy(grown->restylings, old->restylings,
			       old->style.restyling_count * sizeof(*old->restylings));
			grown->style.revision++;
		}
		grown->restylings[grown->style.restyling_count++] = (struct far_restyling){
			(state_id)state, look_of_recipe(old->style.pack, (state_id)state, recipe)};
	}
	if (grown) {
		far_styling_release(old);
		*styling = grown;
	}
	(*styling)->states_asked = count;
	return 0;
}

void far_styling_release(struct far_styling *styling)
{
	if (styling && --styling->references == 0) {
		pack_release(styling->style.pack);
		free(styling);
	}
}
