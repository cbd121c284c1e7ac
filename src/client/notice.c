#include "client/notice.h"

#include "base/util.h"

#include <math.h>

constexpr float FONT_LINE_PIXELS = 9.0F;
constexpr uint32_t COLOR_BACKDROP = 0xff201814;
constexpr uint32_t COLOR_TRACK = 0xff483c34;

static const struct draw_state on_screen = {.stage = DRAW_OVERLAY, .screen = true};

float notice_line_height(struct extent size, uint32_t lines)
{
	float scale = (float)MIN(size.width, size.height) / (float)lines / FONT_LINE_PIXELS;
	return FONT_LINE_PIXELS * MAX(roundf(scale), 1.0F);
}

void notice_text(struct draw_list *list, const struct draw_text *text, uint32_t color)
{
	draw_list_add(list, &(struct draw_command){DRAW_TEXT, on_screen, color, .text = *text});
}

void notice_box(struct draw_list *list, float x, float y, float width, float height, uint32_t color)
{
	struct draw_box box = {.low = {x, y}, .high = {x + width, y + height}};
	draw_list_add(list, &(struct draw_command){DRAW_BOX, on_screen, color, .box = box});
}

void notice_loading(struct draw_list *list, struct extent size, const char *message,
		    double progress)
{
	float width = (float)size.width;
	float height = (float)size.height;
	float line = notice_line_height(size, 28);
	notice_box(list, 0, 0, width, height, COLOR_BACKDROP);
	struct draw_text text = {
		.text = message ? message : "Loading the world",
		.at = {width / 2, height / 2},
		.size = line,
		.anchor = {0.5F, message ? 0.5F : 1},
		.wrap_width = width * 0.85F,
	};
	notice_text(list, &text, COLOR_TEXT);
	if (!message) {
		float top = height / 2 + line / 2;
		notice_box(list, width / 4, top, width / 2, line / 3, COLOR_TRACK);
		notice_box(list, width / 4, top, width / 2 * (float)progress, line / 3, COLOR_GOOD);
	}
}

static uint32_t faded(uint32_t color, double alpha)
{
	return (color & 0xffffff) | (uint32_t)((color >> 24) * alpha) << 24;
}

void notice_caption(struct draw_list *list, struct extent size, const char *caption, double alpha)
{
	struct draw_text text = {
		.text = caption,
		.at = {(float)size.width / 2, (float)size.height * 0.92F},
		.size = notice_line_height(size, 22),
		.anchor = {0.5F, 1},
		.wrap_width = (float)size.width * 0.85F,
		.background = faded(COLOR_PANEL, alpha),
	};
	notice_text(list, &text, faded(COLOR_TEXT, alpha));
}
