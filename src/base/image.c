#include "base/image.h"

#include "base/util.h"

#include <errno.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>

int image_init(struct image *image, uint32_t width, uint32_t height)
{
	*image = (struct image){width, height, nullptr};
	if ((uint64_t)width * height > IMAGE_MAX_PIXELS) {
		return -EFBIG;
	}
	image->pixels = calloc(MAX((size_t)width * height, (size_t)1), 4);
	return image->pixels ? 0 : -ENOMEM;
}

void image_finish(struct image *image)
{
	free(image->pixels);
	*image = (struct image){};
}

static int decode(spng_ctx *context, struct image *image, const char **cause)
{
	struct spng_ihdr header;
	int status = spng_get_ihdr(context, &header);
	if (!status) {
		int error = image_init(image, header.width, header.height);
		if (error) {
			*cause = error == -EFBIG ? "over the limit of 64 megapixels"
						 : "out of memory";
			return error;
		}
		status = spng_decode_image(context, image->pixels,
					   (size_t)image->width * image->height * 4, SPNG_FMT_RGBA8,
					   SPNG_DECODE_TRNS);
	}
	*cause = spng_strerror(status);
	return status ? -EINVAL : 0;
}

int image_decode_png(struct image *image, const void *png, size_t size, const char **cause)
{
	*image = (struct image){};
	spng_ctx *context = spng_ctx_new(0);
	if (!context) {
		*cause = "out of memory";
		return -ENOMEM;
	}
	/* The game ignores checksums, and packs made for it rely on that. */
	spng_set_crc_action(context, SPNG_CRC_USE, SPNG_CRC_USE);
	spng_set_chunk_limits(context, 16 * MIB, 16 * MIB);
	spng_set_png_buffer(context, png, size);
	int error = decode(context, image, cause);
	spng_ctx_free(context);
	if (error) {
		image_finish(image);
	}
	return error;
}

/* Takes over `rgb`, which is nullptr when memory ran out. 16 bits a channel are HDR. */
static int encode(const struct image *image, void *rgb, uint8_t bit_depth, void **png, size_t *size)
{
	spng_ctx *context = rgb ? spng_ctx_new(SPNG_CTX_ENCODER) : nullptr;
	*png = nullptr;
	if (context) {
		struct spng_ihdr header = {.width = image->width,
					   .height = image->height,
					   .bit_depth = bit_depth,
					   .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
		/* The code points of ITU-T H.273: BT.2020 primaries, PQ, RGB, full range. */
		uint8_t coding[] = {9, 16, 0, 1};
		struct spng_unknown_chunk cicp = {
			{'c', 'I', 'C', 'P'}, sizeof(coding), coding, SPNG_AFTER_IHDR};
		spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
		spng_set_option(context, SPNG_IMG_COMPRESSION_LEVEL, 1);
		spng_set_option(context, SPNG_IMG_COMPRESSION_STRATEGY, 0);
		spng_set_option(context, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB);
		spng_set_ihdr(context, &header);
		if (bit_depth == 16) {
			spng_set_unknown_chunks(context, &cicp, 1);
		}
		size_t bytes = (size_t)image->width * image->height * 3 * bit_depth / 8;
		int status =
			spng_encode_image(context, rgb, bytes, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
		*png = status ? nullptr : spng_get_png_buffer(context, size, &status);
	}
	spng_ctx_free(context);
	free(rgb);
	return *png ? 0 : -ENOMEM;
}

int image_encode_png(const struct image *image, void **png, size_t *size)
{
	size_t count = (size_t)image->width * image->height;
	uint8_t *rgb = malloc(count * 3);
	for (size_t i = 0; rgb && i < count; i++) {
		memcpy(rgb + i * 3, image->pixels + i * 4, 3);
	}
	return encode(image, rgb, 8, png, size);
}

int image_encode_hdr_png(const struct image *image, void **png, size_t *size)
{
	size_t count = (size_t)image->width * image->height * 3;
	uint16_t *rgb = malloc(count * sizeof(*rgb));
	for (size_t i = 0; rgb && i < count; i++) {
		uint32_t word;
		memcpy(&word, image->pixels + i / 3 * 4, sizeof(word));
		uint32_t level = word >> (i % 3 * 10) & 1023;
		rgb[i] = (uint16_t)(level << 6 | level >> 4);
	}
	return encode(image, rgb, 16, png, size);
}
