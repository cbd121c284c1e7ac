#include "render/quirks.h"

#include <stdlib.h>
#include <string.h>

bool quirk_is_software(const char *renderer)
{
	return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
}

/*
 * NVIDIA's Hopper chips run vertex and fragment shaders on 4 of their 132 multiprocessors, and
 * compute shaders on all. VOXKIOSK_SPLATS=1 or 0 decides for any GPU.
 */
bool quirk_has_slow_rasteriser(const char *renderer)
{
	const char *forced = getenv("VOXKIOSK_SPLATS");
	if (forced) {
		return strcmp(forced, "0") != 0;
	}
	return strstr(renderer, "NVIDIA") && (strstr(renderer, "H100") || strstr(renderer, "H200"));
}
