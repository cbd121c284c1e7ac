/* What the operator asked for, from the command line and the config file. Strings are borrowed. */
#pragma once

#include "client/display.h"
#include "cull/view.h"
#include "render/target.h"

constexpr int SETTING_UNSET = -1;
constexpr int DISTANCE_DEFAULT = 12;
constexpr int DISTANCE_LIMIT = 96;
constexpr int FAR_LIMIT = 1024;

struct text_list {
	const char **items;
	size_t count;
};

struct camera_list {
	struct camera items[VIEW_LIMIT]; /* without their field of view */
	uint32_t count;
};

struct extent {
	uint32_t width, height;
};

/* Minutes after local midnight. Equal values mean never; `from` above `to` passes midnight. */
struct daily_span {
	uint32_t from, to;
};

/* The stages that --without can skip. */
enum stage {
	STAGE_MERGE = 1 << 0,
	STAGE_CONNECTIVITY = 1 << 1,
	STAGE_OCCLUSION = 1 << 2,
	STAGE_ENTITY_CULLING = 1 << 3,
	STAGE_IO_URING = 1 << 4,
};

struct settings {
	const char *world;     /* nullptr is the demo */
	const char *dimension; /* nullptr is the save's own choice */
	struct text_list packs, mods;
	struct text_list mod_settings; /* "MOD.KEY=VALUE" */
	const char *tour;
	bool blank; /* for tests: in place of the demo, only the columns that they put */

	struct camera_list cameras;
	int32_t split; /* views on one output; SETTING_UNSET is one for each camera */
	double fov;
	int32_t distance, far_distance; /* in chunks, or SETTING_UNSET */
	int32_t time;                   /* ticks, or SETTING_UNSET */
	int32_t day_length_s;           /* 0 keeps the time of day */
	struct extent size;
	uint32_t color;     /* enum target_color */
	uint32_t without;   /* enum stage bits */
	int32_t workers;    /* 0 is one for each CPU */
	int32_t memory_mib; /* 0 takes the budget from the machine */

	struct display_options display;
	bool figures;
	int32_t idle_s; /* after which the tour resumes */
	int32_t bounds; /* how far, in blocks, a kiosk's visitor may go */
	struct daily_span screen_off;
};

static inline struct settings settings_default(void)
{
	return (struct settings){
		.split = SETTING_UNSET,
		.fov = 70,
		.distance = SETTING_UNSET,
		.far_distance = SETTING_UNSET,
		.time = SETTING_UNSET,
		.day_length_s = 1200,
		.size = {1920, 1080},
		.display.rotate = DISPLAY_ROTATE_AUTO,
		.idle_s = 60,
		.bounds = 256,
	};
}

/* The radius of full detail where nothing adapts it. */
static inline uint32_t settings_distance(const struct settings *settings)
{
	return settings->distance == SETTING_UNSET ? DISTANCE_DEFAULT
						   : (uint32_t)settings->distance;
}
