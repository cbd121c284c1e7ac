#include "client/scene.h"

#include "base/util.h"

/* Two or three views share the longer side; four make a square. */
static struct rect split_rect(struct extent size, uint32_t index, uint32_t count)
{
	uint32_t columns = count == 4 ? 2 : size.width >= size.height ? count : 1;
	uint32_t rows = count / columns;
	uint32_t column = index % columns;
	uint32_t row = index / columns;
	uint32_t left = size.width * column / columns;
	uint32_t top = size.height * row / rows;
	uint32_t right = size.width * (column + 1) / columns;
	uint32_t bottom = size.height * (row + 1) / rows;
	return (struct rect){(int32_t)left, (int32_t)top, (int32_t)MAX(right - left, 1U),
			     (int32_t)MAX(bottom - top, 1U)};
}

void scene_view(const struct scene *scene, uint32_t index, struct extent size, struct view *view)
{
	view_init(view, &scene->cameras[index], split_rect(size, index, scene->view_count),
		  scene->distance, scene->far_distance > scene->distance ? scene->far_distance : 0);
}

void scene_look_around(struct scene *scene)
{
	for (uint32_t i = scene->placed_count; i < scene->view_count; i++) {
		scene->cameras[i] = scene->cameras[0];
		scene->cameras[i].yaw += 360.0 * i / scene->view_count;
	}
}
