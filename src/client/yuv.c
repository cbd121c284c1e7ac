#include "client/yuv.h"

#include "base/util.h"

#include <string.h>

constexpr int BLOCK = 16; /* pixels of each of two rows */

typedef uint32_t u32x8 __attribute__((vector_size(32)));
typedef int32_t i32x8 __attribute__((vector_size(32)));
typedef uint8_t u8x32 __attribute__((vector_size(32)));

/* Of red, green and blue, in 32768ths. */
struct matrix {
	int32_t y[3], u[3], v[3];
};

static const struct matrix bt601 = {
	{8414, 16519, 3208}, {-4857, -9535, 14392}, {14392, -12052, -2340}};
static const struct matrix bt709 = {
	{5983, 20127, 2032}, {-3298, -11094, 14392}, {14392, -13073, -1319}};

/* Pixels with their channels spread over 16 bits each, so that four can be summed. */
struct spread {
	u32x8 red_blue, green;
};

/* Writes eight bytes. `scale` is the logarithm of how many pixels each lane sums. */
ALWAYS_INLINE void weigh(const struct spread *pixels, const int32_t weight[3], int32_t bias,
			 int scale, uint8_t *out)
{
	i32x8 sum = (i32x8)(pixels->red_blue & 0xffff) * weight[0] +
		    (i32x8)pixels->green * weight[1] + (i32x8)(pixels->red_blue >> 16) * weight[2];
	sum = (sum + ((bias * 2 + 1) << (14 + scale))) >> (15 + scale);
	u8x32 bytes = (u8x32)sum;
	bytes = __builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
					0, 16, 20, 24, 28, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16,
					16, 16);
	u32x8 words = (u32x8)bytes;
	uint32_t halves[2] = {words[0], words[4]};
	memcpy(out, halves, sizeof(halves));
}

ALWAYS_INLINE void add_pairs(u32x8 *out, const u32x8 *left, const u32x8 *right)
{
	*out = __builtin_shufflevector(*left, *right, 0, 2, 4, 6, 8, 10, 12, 14) +
	       __builtin_shufflevector(*left, *right, 1, 3, 5, 7, 9, 11, 13, 15);
}

ALWAYS_INLINE void convert_block(const struct matrix *matrix, const uint8_t *const rgba[2],
				 uint8_t *const y[2], uint8_t *u, uint8_t *v)
{
	struct spread columns[2] = {};
#pragma GCC unroll 4
	for (size_t i = 0; i < 4; i++) {
		size_t row = i / 2;
		size_t half = i % 2;
		u32x8 words;
		memcpy(&words, rgba[row] + half * sizeof(words), sizeof(words));
		struct spread pixels = {words & 0xff00ff, words >> 8 & 0xff};
		weigh(&pixels, matrix->y, 16, 0, y[row] + half * 8);
		columns[half].red_blue += pixels.red_blue;
		columns[half].green += pixels.green;
	}
	struct spread squares;
	add_pairs(&squares.red_blue, &columns[0].red_blue, &columns[1].red_blue);
	add_pairs(&squares.green, &columns[0].green, &columns[1].green);
	weigh(&squares, matrix->u, 128, 2, u);
	weigh(&squares, matrix->v, 128, 2, v);
}

/* The last `count` pixels of two rows, through a block that repeats the edge. */
static void convert_tail(const struct matrix *matrix, const uint8_t *const rgba[2],
			 uint8_t *const y[2], uint8_t *u, uint8_t *v, size_t count)
{
	uint8_t in[2][BLOCK * 4];
	uint8_t out[4][BLOCK];
	for (size_t x = 0; x < BLOCK; x++) {
		memcpy(in[0] + x * 4, rgba[0] + MIN(x, count - 1) * 4, 4);
		memcpy(in[1] + x * 4, rgba[1] + MIN(x, count - 1) * 4, 4);
	}
	convert_block(matrix, (const uint8_t *[]){in[0], in[1]}, (uint8_t *[]){out[0], out[1]},
		      out[2], out[3]);
	memcpy(y[0], out[0], count);
	memcpy(y[1], out[1], count);
	memcpy(u, out[2], (count + 1) / 2);
	memcpy(v, out[3], (count + 1) / 2);
}

size_t yuv_bytes(uint32_t width, uint32_t height)
{
	return (size_t)width * height + 2 * (size_t)((width + 1) / 2) * ((height + 1) / 2);
}

VECTOR_CLONES void yuv_convert(const struct image *image, uint8_t *planes)
{
	const struct image frame = *image;
	size_t width = frame.width;
	size_t chroma_width = (width + 1) / 2;
	const struct matrix matrix = width >= 1280 || frame.height > 576 ? bt709 : bt601;
	for (uint32_t top = 0; top < frame.height; top += 2) {
		uint32_t bottom = MIN(top + 1, frame.height - 1);
		uint8_t *u = planes + width * frame.height + top / 2 * chroma_width;
		uint8_t *v = u + (frame.height + 1) / 2 * chroma_width;
		for (uint32_t x = 0; x < width; x += BLOCK) {
			const uint8_t *rgba[2] = {image_pixel(&frame, x, top),
						  image_pixel(&frame, x, bottom)};
			uint8_t *y[2] = {planes + top * width + x, planes + bottom * width + x};
			if (x + BLOCK <= width) {
				convert_block(&matrix, rgba, y, u + x / 2, v + x / 2);
			} else {
				convert_tail(&matrix, rgba, y, u + x / 2, v + x / 2, width - x);
			}
		}
	}
}
