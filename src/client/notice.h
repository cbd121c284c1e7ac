/* Words over the picture. A command that finds no memory is left out. */
#pragma once

#include "base/draw_list.h"
#include "client/settings.h"

/* RGBA, red in the lowest byte. */
constexpr uint32_t COLOR_TEXT = 0xffffffff;
constexpr uint32_t COLOR_PANEL = 0xa0000000;
constexpr uint32_t COLOR_GOOD = 0xff50c070;
constexpr uint32_t COLOR_BAD = 0xff4050f0;

/* The height of a line such that about `lines` of them fill the picture, in whole font pixels. */
float notice_line_height(struct extent size, uint32_t lines);
void notice_text(struct draw_list *list, const struct draw_text *text, uint32_t color);
void notice_box(struct draw_list *list, float x, float y, float width, float height,
		uint32_t color);

/* The whole screen: `message` if there is one, or else a bar filled from 0 to 1. */
void notice_loading(struct draw_list *list, struct extent size, const char *message,
		    double progress);
void notice_caption(struct draw_list *list, struct extent size, const char *caption, double alpha);
