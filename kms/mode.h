/* Choosing among a connector's modes. Results point into the connector's list. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <xf86drmMode.h>

constexpr int MODE_TEXT_BYTES = 32;

struct mode_request {
	uint32_t width, height;
	double hz; /* 0 for any */
};

/* WxH or WxH@HZ. */
bool mode_parse(const char *text, struct mode_request *request);
/* As mode_parse() takes it. Returns `text`. */
const char *mode_format(char text[MODE_TEXT_BYTES], const drmModeModeInfo *mode);
/* All of them, without repeats, cut to fit. Returns `text`. */
const char *mode_format_all(char *text, size_t size, const drmModeConnector *connector);

int64_t mode_period_ns(const drmModeModeInfo *mode);
bool mode_same_timing(const drmModeModeInfo *a, const drmModeModeInfo *b);

/* The connector has at least one mode. */
const drmModeModeInfo *mode_preferred(const drmModeConnector *connector);
/* These return nullptr if there is none. */
const drmModeModeInfo *mode_find(const drmModeConnector *connector, const drmModeModeInfo *timing);
const drmModeModeInfo *mode_match(const drmModeConnector *connector,
				  const struct mode_request *request);
/* The largest with fewer pixels than `mode`. */
const drmModeModeInfo *mode_smaller(const drmModeConnector *connector, const drmModeModeInfo *mode);
