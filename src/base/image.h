/* Pictures in memory and as PNG. Any thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint32_t IMAGE_MAX_PIXELS = 1U << 26;

/* 8-bit RGBA in sRGB, not premultiplied, top row first. Owns `pixels`. */
struct image {
	uint32_t width, height;
	uint8_t *pixels;
};

/* Transparent black. -EFBIG past IMAGE_MAX_PIXELS. */
int image_init(struct image *image, uint32_t width, uint32_t height);
void image_finish(struct image *image);

static inline uint8_t *image_pixel(const struct image *image, uint32_t x, uint32_t y)
{
	return image->pixels + ((size_t)y * image->width + x) * 4;
}

/* On failure `cause` is a static text that says why. */
int image_decode_png(struct image *image, const void *png, size_t size, const char **cause);
/* An opaque PNG, alpha dropped, in memory that the caller frees. */
int image_encode_png(const struct image *image, void **png, size_t *size);
/* The same for pixels that are 10-bit BT.2020 PQ, red in the lowest bits. */
int image_encode_hdr_png(const struct image *image, void **png, size_t *size);
