/* RGBA to planar 4:2:0 of limited range, for Y4M. Any thread. */
#pragma once

#include "base/image.h"

size_t yuv_bytes(uint32_t width, uint32_t height);
/*
 * Y4M cannot name its matrix, so this takes the one that players assume: BT.709 for high
 * definition, and BT.601 below it.
 */
void yuv_convert(const struct image *image, uint8_t *planes);
