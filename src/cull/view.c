#include "cull/view.h"

#include "base/util.h"

#include <math.h>

void camera_forward(const struct camera *camera, double forward[3])
{
	double yaw = radians(camera->yaw);
	double pitch = radians(camera->pitch);
	forward[0] = -sin(yaw) * cos(pitch);
	forward[1] = -sin(pitch);
	forward[2] = cos(yaw) * cos(pitch);
}

void view_init(struct view *view, const struct camera *camera, struct rect rect, uint32_t distance,
	       uint32_t far_distance)
{
	*view = (struct view){*camera, rect, distance, far_distance, .tan_half_width = 0};
	view->tan_half_height = (float)tan(radians(camera->fov) / 2);
	view->tan_half_width = view->tan_half_height * (float)rect.width / (float)rect.height;

	double forward[3];
	double right[3];
	double up[3];
	camera_forward(camera, forward);
	camera_forward(&(struct camera){.yaw = camera->yaw + 90}, right);
	camera_forward(&(struct camera){.yaw = camera->yaw, .pitch = camera->pitch - 90}, up);
	for (int i = 0; i < 3; i++) {
		view->forward[i] = (float)forward[i];
		view->right[i] = (float)right[i];
		view->up[i] = (float)up[i];
		view->planes[0][i] = view->forward[i] * view->tan_half_width + view->right[i];
		view->planes[1][i] = view->forward[i] * view->tan_half_width - view->right[i];
		view->planes[2][i] = view->forward[i] * view->tan_half_height + view->up[i];
		view->planes[3][i] = view->forward[i] * view->tan_half_height - view->up[i];
	}
}
