#include "client/picture.h"

#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Undoes one clockwise quarter turn. */
static int turn_back(const struct image *from, struct image *to)
{
	int error = image_init(to, from->height, from->width);
	for (uint32_t y = 0; y < to->height && !error; y++) {
		for (uint32_t x = 0; x < to->width; x++) {
			memcpy(image_pixel(to, x, y), image_pixel(from, from->width - 1 - y, x), 4);
		}
	}
	return error;
}

int picture_encode(const struct image *frame, const struct target_request *request, void **png,
		   size_t *size)
{
	struct image turned = {};
	int error = 0;
	for (uint32_t turn = 0; turn < request->quarter_turns && !error; turn++) {
		struct image next;
		error = turn_back(frame, &next);
		image_finish(&turned);
		turned = next;
		frame = &turned;
	}
	if (!error) {
		error = request->color == TARGET_HDR ? image_encode_hdr_png(frame, png, size)
						     : image_encode_png(frame, png, size);
	}
	image_finish(&turned);
	return error;
}

int output_write(const char *path, const char *what, const void *data, size_t size)
{
	bool to_stdout = strcmp(path, "-") == 0;
	int error = to_stdout ? file_write_all(STDOUT_FILENO, data, size)
			      : file_replace(path, data, size);
	if (error) {
		log_error("%s: cannot write the %s: %s", to_stdout ? "stdout" : path, what,
			  strerror(-error));
	}
	return error;
}

int picture_save(const struct image *frame, const struct target_request *request, const char *path)
{
	void *png;
	size_t size;
	int error = picture_encode(frame, request, &png, &size);
	if (error) {
		log_error("%s: cannot encode the picture: %s", path, strerror(-error));
		return error;
	}
	error = output_write(path, "picture", png, size);
	free(png);
	return error;
}
