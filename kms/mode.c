#include "kms/mode.h"

#include "base/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Asking for 60 also finds 59.94. */
constexpr double HZ_TOLERANCE = 0.6;
constexpr double FALLBACK_HZ = 60.0;

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

static bool parse_extent(const char **text, uint32_t *extent)
{
	const char *start = skip_spaces(*text);
	char *end;
	unsigned long value = strtoul(start, &end, 10);
	*extent = (uint32_t)value;
	*text = skip_spaces(end);
	return isdigit((unsigned char)*start) && value > 0 && value <= UINT16_MAX;
}

bool mode_parse(const char *text, struct mode_request *request)
{
	*request = (struct mode_request){};
	if (!parse_extent(&text, &request->width) || tolower((unsigned char)*text) != 'x') {
		return false;
	}
	text++;
	if (!parse_extent(&text, &request->height)) {
		return false;
	}
	if (*text != '@') {
		return *text == '\0';
	}
	char *end;
	request->hz = strtod(text + 1, &end);
	text = skip_spaces(end);
	text += strncasecmp(text, "hz", 2) == 0 ? 2 : 0;
	return *skip_spaces(text) == '\0' && request->hz > 0 && isfinite(request->hz);
}

static double mode_hz(const drmModeModeInfo *mode)
{
	if (!mode->clock || !mode->htotal || !mode->vtotal) {
		return FALLBACK_HZ;
	}
	double hz = mode->clock * 1000.0 / ((double)mode->htotal * mode->vtotal);
	hz *= mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
	hz /= mode->flags & DRM_MODE_FLAG_DBLSCAN ? 2 : 1;
	return mode->vscan > 1 ? hz / mode->vscan : hz;
}

const char *mode_format(char text[MODE_TEXT_BYTES], const drmModeModeInfo *mode)
{
	snprintf(text, MODE_TEXT_BYTES, "%ux%u@%.5g", mode->hdisplay, mode->vdisplay,
		 round(mode_hz(mode) * 100) / 100);
	return text;
}

const char *mode_format_all(char *text, size_t size, const drmModeConnector *connector)
{
	char last[MODE_TEXT_BYTES] = "";
	size_t used = 0;
	text[0] = '\0';
	for (int i = 0; i < connector->count_modes && used + MODE_TEXT_BYTES < size; i++) {
		char one[MODE_TEXT_BYTES];
		if (strcmp(mode_format(one, &connector->modes[i]), last) != 0) {
			used += (size_t)snprintf(text + used, size - used, "%s%s", used ? " " : "",
						 one);
			memcpy(last, one, sizeof(last));
		}
	}
	return text;
}

int64_t mode_period_ns(const drmModeModeInfo *mode)
{
	return (int64_t)ceil((double)NS_PER_S / mode_hz(mode));
}

bool mode_same_timing(const drmModeModeInfo *a, const drmModeModeInfo *b)
{
	return memcmp(a, b, offsetof(drmModeModeInfo, vrefresh)) == 0 &&
	       ((a->flags ^ b->flags) & ~(uint32_t)DRM_MODE_FLAG_PIC_AR_MASK) == 0;
}

const drmModeModeInfo *mode_preferred(const drmModeConnector *connector)
{
	for (int i = 0; i < connector->count_modes; i++) {
		if (connector->modes[i].type & DRM_MODE_TYPE_PREFERRED) {
			return &connector->modes[i];
		}
	}
	return &connector->modes[0];
}

const drmModeModeInfo *mode_find(const drmModeConnector *connector, const drmModeModeInfo *timing)
{
	for (int i = 0; i < connector->count_modes; i++) {
		if (mode_same_timing(&connector->modes[i], timing)) {
			return &connector->modes[i];
		}
	}
	return nullptr;
}

/* Lower is better: progressive first, then the nearest rate, then the monitor's own choice. */
static double penalty(const drmModeModeInfo *mode, double hz)
{
	bool preferred = mode->type & DRM_MODE_TYPE_PREFERRED;
	double interlaced = mode->flags & DRM_MODE_FLAG_INTERLACE ? 1e6 : 0;
	if (hz > 0) {
		return interlaced + fabs(mode_hz(mode) - hz);
	}
	return interlaced + (preferred ? -1 : fabs(mode_hz(mode) - FALLBACK_HZ));
}

const drmModeModeInfo *mode_match(const drmModeConnector *connector,
				  const struct mode_request *request)
{
	const drmModeModeInfo *best = nullptr;
	for (int i = 0; i < connector->count_modes; i++) {
		const drmModeModeInfo *mode = &connector->modes[i];
		if (mode->hdisplay == request->width && mode->vdisplay == request->height &&
		    (request->hz == 0 || fabs(mode_hz(mode) - request->hz) < HZ_TOLERANCE) &&
		    (!best || penalty(mode, request->hz) < penalty(best, request->hz))) {
			best = mode;
		}
	}
	return best;
}

const drmModeModeInfo *mode_smaller(const drmModeConnector *connector, const drmModeModeInfo *mode)
{
	struct mode_request largest = {};
	for (int i = 0; i < connector->count_modes; i++) {
		const drmModeModeInfo *other = &connector->modes[i];
		uint32_t pixels = (uint32_t)other->hdisplay * other->vdisplay;
		if (pixels < (uint32_t)mode->hdisplay * mode->vdisplay &&
		    pixels > largest.width * largest.height) {
			largest = (struct mode_request){other->hdisplay, other->vdisplay, 0};
		}
	}
	return mode_match(connector, &largest);
}
