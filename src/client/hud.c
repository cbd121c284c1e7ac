#include "client/hud.h"

#include "base/clock.h"
#include "client/notice.h"
#include "client/terrain.h"

#include <math.h>
#include <stdio.h>

constexpr int HUD_LINES = 45;
constexpr float GRAPH_TOP_MS = 50.0F;

static const struct {
	const char *keys, *effect;
	bool in_kiosk;
} help[] = {
	{"W A S D", "Fly", true},
	{"Space, Shift", "Up, down", true},
	{"Mouse, arrows", "Look around", true},
	{"Ctrl, wheel", "Faster, slower", true},
	{"One finger", "Orbit", true},
	{"Two fingers", "Pan and zoom", true},
	{"Enter", "Back to the tour", true},
	{"F1", "This help", true},
	{"F2", "Save a screenshot", false},
	{"F3", "Figures", true},
	{"F4", "Add this view to the tour", false},
	{"Esc", "Quit", false},
};

void hud_help(struct draw_list *list, struct extent size, bool kiosk)
{
	float line = notice_line_height(size, 32);
	float step = line * 4 / 3;
	float rows = 0;
	for (size_t i = 0; i < ARRAY_LEN(help); i++) {
		rows += help[i].in_kiosk || !kiosk ? 1 : 0;
	}
	float middle = (float)size.width / 2;
	float y = ((float)size.height - rows * step) / 2;
	notice_box(list, middle - 14 * line, y - line, 28 * line, rows * step + 2 * line,
		   COLOR_PANEL);
	for (size_t i = 0; i < ARRAY_LEN(help); i++) {
		if (help[i].in_kiosk || !kiosk) {
			struct draw_text text = {
				help[i].keys, {middle - 13 * line, y}, .size = line};
			notice_text(list, &text, COLOR_GOOD);
			text.text = help[i].effect;
			text.at[0] = middle - 3 * line;
			notice_text(list, &text, COLOR_TEXT);
			y += step;
		}
	}
}

static void draw_graph(struct draw_list *list, struct extent size, const struct flip_meter *flips)
{
	float line = notice_line_height(size, HUD_LINES);
	float bar = ceilf(line / 9);
	float height = 5 * line;
	float bottom = (float)size.height - line;
	notice_box(list, line, bottom - height, bar * FLIP_HISTORY, height, COLOR_PANEL);
	for (size_t i = 0; i < FLIP_HISTORY; i++) {
		const struct flip *flip = &flips->history[(flips->flips + i) % FLIP_HISTORY];
		float part = MIN((float)flip->interval_ns / NS_PER_MS / GRAPH_TOP_MS, 1.0F);
		notice_box(list, line + bar * (float)i, bottom - height * part, bar, height * part,
			   flip->missed ? COLOR_BAD : COLOR_GOOD);
	}
}

void hud_figures(struct draw_list *list, struct extent size, struct client *client,
		 const struct flip_meter *flips)
{
	const struct client_parts *parts = client_parts(client);
	const struct scene *scene = client_scene(client);
	const struct client_status *status = client_status(client);
	if (!parts->world) {
		return;
	}
	const struct camera *eye = &scene->cameras[0];
	struct world_progress columns = world_progress(parts->world);
	struct terrain_stats terrain = terrain_stats(parts->terrain);
	char figures[1024];
	snprintf(figures, sizeof(figures),
		 "%.1f, %.1f, %.1f  yaw %.0f  pitch %.0f\n%.200s  time %.0f\n"
		 "frame %.1f ms  missed flips %llu\ndistance %u  far %u\n"
		 "columns %u  to read %u  to mesh %u  jobs %zu\n"
		 "meshes %.1f MiB  entities %u  culled %u",
		 eye->x, eye->y, eye->z, remainder(eye->yaw, 360), eye->pitch,
		 parts->source.dimension->id, scene->day_ticks, flip_meter_mean_ms(flips),
		 (unsigned long long)flips->missed, scene->distance, scene->far_distance,
		 columns.loaded, columns.pending, terrain.waiting, pool_pending(parts->pool),
		 (double)renderer_mesh_bytes(parts->renderer) / MIB, status->things_drawn,
		 status->things_culled);
	float line = notice_line_height(size, HUD_LINES);
	notice_text(list,
		    &(struct draw_text){figures, {line, line}, line, .background = COLOR_PANEL},
		    COLOR_TEXT);
	draw_graph(list, size, flips);
}

void hud_remark(struct draw_list *list, struct extent size, const char *text)
{
	float line = notice_line_height(size, HUD_LINES);
	struct draw_text remark = {
		.text = text,
		.at = {(float)size.width - line, line},
		.size = line,
		.anchor = {1, 0},
		.wrap_width = (float)size.width / 2,
		.background = COLOR_PANEL,
	};
	notice_text(list, &remark, COLOR_TEXT);
}
