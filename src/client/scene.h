/* What the next frame shows. Its owner changes it freely between frames. */
#pragma once

#include "base/draw_list.h"
#include "client/source.h"

struct scene {
	struct source_request source; /* a change makes the client open another */
	struct camera cameras[VIEW_LIMIT];
	uint32_t view_count;
	uint32_t placed_count; /* of the views that have a camera of their own */
	uint32_t distance, far_distance;
	double fog_inset;       /* in chunks: the fog glides while the distances go in steps */
	double seconds;         /* on the clock of the tour */
	double clock_s;         /* for fades: the same, but `--time` does not stop it */
	double day_ticks;       /* the time of day */
	double animation_ticks; /* of textures and clouds */
	bool still;             /* a single picture: culling has no frames of grace */

	const char *caption; /* or nullptr */
	double caption_alpha;
	const char *message; /* shown in place of the loading screen's progress, or nullptr */

	/* Both may be nullptr. `prepare` is the last chance to change it for the frame due then. */
	void (*prepare)(void *user, int64_t due_ns);
	void (*overlay)(void *user, struct draw_list *list, struct extent size);
	void *user;
};

/* The view of one camera on a picture of that size. */
void scene_view(const struct scene *scene, uint32_t index, struct extent size, struct view *view);
/* Turns the views without a camera evenly around the first one's eye. */
void scene_look_around(struct scene *scene);
