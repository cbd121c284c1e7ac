#include "client/things_extract.h"

#include "base/alloc.h"
#include "pack/pose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int RANKS_PER_BLOCK = 4;

struct seen_thing {
	const struct thing *thing;
	const struct thing_instance *instances;
	float origin[3]; /* relative to the eye */
	uint32_t rank;   /* by distance, the farthest first */
};

void things_extractor_reset(struct things_extractor *extractor)
{
	extractor->ordered_count = 0;
}

void things_extractor_finish(struct things_extractor *extractor)
{
	for (size_t i = 0; i < VIEW_LIMIT; i++) {
		sight_destroy(extractor->sights[i]);
	}
	free(extractor->seen);
}

static void order_new_figures(struct things_extractor *extractor, const struct figures *figures)
{
	for (uint32_t count = figures_count(figures); extractor->ordered_count < count;) {
		uint32_t at = extractor->ordered_count++;
		const struct figure *figure = figures_get(figures, at);
		for (; at > 0 && extractor->order[at - 1]->key > figure->key; at--) {
			extractor->order[at] = extractor->order[at - 1];
		}
		extractor->order[at] = figure;
	}
}

/* A box in a column, as the eye has it. */
struct seen_box {
	float low[3], high[3];
};

static inline struct seen_box box_from(const float corner[3], const float low[3],
				       const float high[3])
{
	return (struct seen_box){{low[0] + corner[0], low[1] + corner[1], low[2] + corner[2]},
				 {high[0] + corner[0], high[1] + corner[1], high[2] + corner[2]}};
}

/* Squared, to its nearest point. */
static inline float distance_to(const struct seen_box *box)
{
	float sum = 0;
#pragma GCC unroll 3
	for (int axis = 0; axis < 3; axis++) {
		/* With no branch to mispredict: twice whichever of low and -high is positive. */
		float gap = fabsf(box->low[axis]) + box->low[axis] + fabsf(box->high[axis]) -
			    box->high[axis];
		sum += gap * gap;
	}
	return sum / 4;
}

/* Squared, to its farthest point. */
static float reach_of(const struct seen_box *box)
{
	float sum = 0;
	for (int axis = 0; axis < 3; axis++) {
		float gap = MAX(-box->low[axis], box->high[axis]);
		sum += gap * gap;
	}
	return sum;
}

static void count_instances(struct things_extractor *extractor, const struct seen_thing *seen,
			    struct thing_list *list)
{
	for (uint32_t i = 0; i < seen->thing->count; i++) {
		const struct thing_instance *instance = &seen->instances[i];
		list->layers[instance->layer].count++;
		extractor->by_figure[instance->figure] += instance->layer == THINGS_SOLID;
		extractor->by_distance[seen->rank] += instance->layer == THINGS_BLENDED;
	}
}

static void find_seen(struct things_extractor *extractor, const struct shown_column *column,
		      const struct view *view, struct sight *sight, struct thing_list *list)
{
	const struct column_things *things = &column->things;
	const float corner[3] = {(float)(column->pos.x * 16.0 - view->camera.x),
				 (float)-view->camera.y,
				 (float)(column->pos.z * 16.0 - view->camera.z)};
	struct seen_box box = box_from(corner, things->low, things->high);
	if (distance_to(&box) > things->range * things->range ||
	    !view_sees_box(view, box.low, box.high)) {
		return;
	}
	float reach = sqrtf(reach_of(&box));
	/* With its corners swapped, the box is tested by the corner that is farthest out. */
	bool all_in_frustum = view_sees_box(view, box.high, box.low);
	for (size_t i = 0; i < things->count; i++) {
		const struct thing *thing = &things->things[i];
		box = box_from(corner, thing->low, thing->high);
		if ((thing->range < reach && distance_to(&box) > thing->range * thing->range) ||
		    !(all_in_frustum || view_sees_box(view, box.low, box.high))) {
			continue;
		}
		bool counted = !(thing->flags & THING_ATTACHED);
		if (sight && sight_culls(sight, column->first_id + i, box.low, box.high)) {
			list->culled += counted;
			continue;
		}
		list->drawn += counted;
		struct seen_thing *seen = &extractor->seen[extractor->seen_count++];
		*seen = (struct seen_thing){thing, things->instances + thing->first,
					    .origin = {corner[0] + thing->origin[0],
						       corner[1] + thing->origin[1],
						       corner[2] + thing->origin[2]}};
		if (thing->flags & THING_BLENDS) {
			float steps = sqrtf(distance_to(&box)) * RANKS_PER_BLOCK;
			seen->rank = DISTANCE_RANKS - 1 - (uint32_t)MIN(steps, DISTANCE_RANKS - 1);
		}
		count_instances(extractor, seen, list);
	}
}

/* Turns a count into the place of the first that it counted. */
static void lay_out(uint32_t *count, uint32_t *total)
{
	*total += *count;
	*count = *total - *count;
}

static void turn_instance(struct thing_instance *instance, const mat4s *turn)
{
	float (*rows)[4] = instance->transform;
	for (int i = 0; i < 4; i++) {
		vec3s column =
			glms_mat4_mulv3(*turn, (vec3s){{rows[0][i], rows[1][i], rows[2][i]}}, 0);
		for (int row = 0; row < 3; row++) {
			rows[row][i] = column.raw[row];
		}
	}
}

static void copy_instances(struct things_extractor *extractor, const struct camera *camera,
			   struct thing_list *list)
{
	uint32_t dry_count = 0;
	for (const struct seen_thing *seen = extractor->seen;
	     seen < extractor->seen + extractor->seen_count; seen++) {
		const struct thing *thing = seen->thing;
		bool turns = thing->flags & (THING_FOLLOWS_YAW | THING_FOLLOWS_PITCH);
		mat4s turn;
		if (turns) {
			turn = pose_turn(
				pose_identity(),
				thing->flags & THING_FOLLOWS_PITCH ? (float)-camera->pitch : 0,
				thing->flags & THING_FOLLOWS_YAW ? (float)(180 - camera->yaw)
								 : -thing->yaw,
				0);
		}
		for (uint32_t i = 0; i < thing->count; i++) {
			const struct thing_instance *from = &seen->instances[i];
			uint32_t *next = from->layer == THINGS_SOLID
						 ? &extractor->by_figure[from->figure]
					 : from->layer == THINGS_BLENDED
						 ? &extractor->by_distance[seen->rank]
						 : &dry_count;
			struct thing_instance *to = &list->layers[from->layer].items[(*next)++];
			*to = *from;
			if (turns) {
				turn_instance(to, &turn);
			}
#pragma GCC unroll 3
			for (int axis = 0; axis < 3; axis++) {
				to->transform[axis][3] += seen->origin[axis];
			}
		}
	}
}

/* Room for everything that is loaded, so that no turn of the camera allocates. */
static int reserve(struct things_extractor *extractor, const struct shown_column *columns,
		   size_t column_count, struct thing_list *list)
{
	size_t things = 0;
	size_t instances[THINGS_LAYER_COUNT] = {};
	for (size_t i = 0; i < column_count; i++) {
		things += columns[i].things.count;
		for (size_t layer = 0; layer < THINGS_LAYER_COUNT; layer++) {
			instances[layer] += columns[i].things.layer_counts[layer];
		}
	}
	int error = alloc_scratch(&extractor->seen, &extractor->seen_capacity, things,
				  sizeof(*extractor->seen));
	for (size_t layer = 0; error == 0 && layer < THINGS_LAYER_COUNT; layer++) {
		struct thing_instances *to = &list->layers[layer];
		error = alloc_scratch(&to->items, &to->capacity, instances[layer],
				      sizeof(*to->items));
	}
	return error;
}

int things_extractor_run(struct things_extractor *extractor, const struct shown_column *columns,
			 size_t column_count, const struct things_request *request,
			 struct thing_list *list)
{
	const struct view *view = request->view;
	struct sight **sight = &extractor->sights[request->view_index];
	if (request->grid && !*sight) {
		*sight = sight_create();
	}
	if ((request->grid && !*sight) || reserve(extractor, columns, column_count, list) < 0) {
		return -ENOMEM;
	}
	if (request->grid) {
		sight_begin(*sight, request->grid, &view->camera, request->still);
	}
	order_new_figures(extractor, list->figures);
	memset(extractor->by_figure, 0, extractor->ordered_count * sizeof(uint32_t));
	memset(extractor->by_distance, 0, sizeof(extractor->by_distance));
	extractor->seen_count = 0;

	struct column_pos centre = camera_column(&view->camera);
	for (size_t i = 0; i < column_count; i++) {
		if (column_in_range(columns[i].pos, centre, view->distance)) {
			find_seen(extractor, &columns[i], view, request->grid ? *sight : nullptr,
				  list);
		}
	}
	if (extractor->seen_count == 0) {
		return 0;
	}
	for (uint32_t i = 0, total = 0; i < extractor->ordered_count; i++) {
		lay_out(&extractor->by_figure[extractor->order[i]->number], &total);
	}
	for (uint32_t i = 0, total = 0; i < DISTANCE_RANKS; i++) {
		lay_out(&extractor->by_distance[i], &total);
	}
	copy_instances(extractor, &view->camera, list);
	return 0;
}
