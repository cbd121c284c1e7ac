#include "client/picture.h"

#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <spng.h>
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

static int encode_hdr(const struct image *frame, void **png, size_t *size)
{
	size_t count = (size_t)frame->width * frame->height;
	uint16_t *rgb = malloc(count * 3 * sizeof(*rgb));
	spng_ctx *context = spng_ctx_new(SPNG_CTX_ENCODER);
	*png = nullptr;
	if (rgb && context) {
		for (size_t i = 0; i < count * 3; i++) {
			uint32_t word;
			memcpy(&word, frame->pixels + i / 3 * 4, sizeof(word));
			uint32_t level = word >> (i % 3 * 10) & 1023;
			rgb[i] = (uint16_t)(level << 6 | level >> 4);
		}
		/* The code points of ITU-T H.273: BT.2020 primaries, PQ, RGB, full range. */
		uint8_t coding[] = {9, 16, 0, 1};
		struct spng_unknown_chunk cicp = {
			{'c', 'I', 'C', 'P'}, sizeof(coding), coding, SPNG_AFTER_IHDR};
		struct spng_ihdr header = {.width = frame->width,
					   .height = frame->height,
					   .bit_depth = 16,
					   .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
		spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
		spng_set_option(context, SPNG_IMG_COMPRESSION_LEVEL, 1);
		spng_set_ihdr(context, &header);
		spng_set_unknown_chunks(context, &cicp, 1);
		int status = spng_encode_image(context, rgb, count * 3 * sizeof(*rgb), SPNG_FMT_PNG,
					       SPNG_ENCODE_FINALIZE);
		*png = status ? nullptr : spng_get_png_buffer(context, size, &status);
	}
	spng_ctx_free(context);
	free(rgb);
	return *png ? 0 : -ENOMEM;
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
		error = request->color == TARGET_HDR ? encode_hdr(frame, png, size)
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
