#include "render/quirks.h"

#include <stdlib.h>
#include <string.h>

bool quirk_is_software(const char *renderer)
{
	return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
}

/* The variable, set to 1 or 0, decides for any driver. */
static bool unless_forced(const char *variable, bool usual)
{
	const char *forced = getenv(variable);
	return forced ? strcmp(forced, "0") != 0 : usual;
}

/* On llvmpipe with two cores, the compute passes cost 10 to 25% more than they save. */
bool quirk_gains_by_occlusion(const char *renderer)
{
	return unless_forced("VOXKIOSK_OCCLUSION", !quirk_is_software(renderer));
}

/*
 * NVIDIA's Hopper chips run vertex and fragment shaders on 4 of their 132 multiprocessors, and
 * compute shaders on all.
 */
bool quirk_has_slow_rasteriser(const char *renderer)
{
	bool hopper = strstr(renderer, "NVIDIA") &&
		      (strstr(renderer, "H100") || strstr(renderer, "H200"));
	return unless_forced("VOXKIOSK_SPLATS", hopper);
}
