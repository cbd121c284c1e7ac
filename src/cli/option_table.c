#include "cli/option_kinds.h"

#include "base/pool.h"
#include "base/util.h"
#include "client/values.h"

#define FIELD(name) offsetof(struct options, name)
#define SETTING(name) FIELD(settings.name)

#define DRAWS (COMMAND_RUN | COMMAND_SHOT | COMMAND_RECORD | COMMAND_BENCH)
#define READS (DRAWS | COMMAND_INFO)
#define DISPLAYS (COMMAND_RUN | COMMAND_BENCH)
#define EVERY (READS | COMMAND_OUTPUTS | COMMAND_CTL)

/* clang-format off */
const struct option option_table[] = {
	{"world", "PATH", &kind_path, SETTING(world), READS,
	 .help = "The same as WORLD"},
	{"dimension", "ID", &kind_text, SETTING(dimension), READS,
	 .help = "Such as minecraft:the_nether"},
	{"pack", "PATH", &kind_paths, SETTING(packs), READS,
	 .help = "Client jar, zip, folder or \"builtin\"; later ones go on top"},
	{"mod", "PATH", &kind_paths, SETTING(mods), DRAWS,
	 .help = "A .so or .wasm mod; repeatable"},
	{"mod-set", "MOD.KEY=VALUE", &kind_mod_set, SETTING(mod_settings), DRAWS,
	 .help = "A setting for a mod; repeatable"},
	{"camera", "X,Y,Z,YAW,PITCH", &kind_cameras, SETTING(cameras), DRAWS,
	 .help = "The eye; repeat it for split views"},
	{"split", "N", &kind_integer, SETTING(split), DRAWS,
	 .help = "Show N cameras on one output", .low = 1, .high = VIEW_LIMIT},
	{"fov", "DEG", &kind_real, SETTING(fov), DRAWS,
	 .help = "Vertical field of view (70)", .low = FOV_LOW, .high = FOV_HIGH},
	{"distance", "N", &kind_integer, SETTING(distance), DRAWS,
	 .help = "Radius of full detail, in chunks", .low = 0, .high = DISTANCE_LIMIT},
	{"far", "N", &kind_integer, SETTING(far_distance), DRAWS,
	 .help = "Radius of simplified terrain; 0 is none", .low = 0, .high = FAR_LIMIT},
	{"time", "TICKS", &kind_time, SETTING(time), DRAWS,
	 .help = "Time of day; also stops animation in run and shot"},
	{"day-length", "SECONDS", &kind_integer, SETTING(day_length_s), DRAWS,
	 .help = "Of a day and night (1200); 0 keeps the time of day", .low = 0, .high = 1'000'000},
	{"tour", "FILE", &kind_path, SETTING(tour), DRAWS,
	 .help = "A tour to follow; see voxkiosk(5)"},
	{"size", "WxH", &kind_size, SETTING(size), DRAWS,
	 .help = "Of the picture, where there is no display (1920x1080)"},
	{"color", "MODE", &kind_choice, SETTING(color), DRAWS,
	 .help = "How colour is drawn and shown (sdr)", .choices = "sdr float hdr"},
	{"workers", "N", &kind_integer, SETTING(workers), READS,
	 .help = "Worker threads (one for each CPU)", .low = 0, .high = POOL_MAX_WORKERS},
	{"without", "LIST", &kind_choices, SETTING(without), READS,
	 .help = "Stages to skip, for comparison",
	 .choices = "merge connectivity occlusion entity-culling io-uring"},

	{"device", "PATH", &kind_path, SETTING(display.device), DISPLAYS | COMMAND_OUTPUTS,
	 .help = "The graphics card"},
	{"output", "NAMES", &kind_text, SETTING(display.output), DISPLAYS,
	 .help = "Connectors to use, with commas between (all)"},
	{"mode", "WxH[@HZ]", &kind_mode, SETTING(display.mode), DISPLAYS,
	 .help = "The display mode"},
	{"rotate", "DEG", &kind_rotation, SETTING(display.rotate), DISPLAYS,
	 .help = "Turn the picture clockwise (auto)", .choices = "auto 0 90 180 270"},
	{"headless", nullptr, &kind_switch, FIELD(headless), DISPLAYS,
	 .help = "Run without a display, for testing"},
	{"kiosk", nullptr, &kind_switch, SETTING(display.kiosk), COMMAND_RUN,
	 .help = "No quitting, VT switching or writing of files"},
	{"bounds", "BLOCKS", &kind_integer, SETTING(bounds), COMMAND_RUN,
	 .help = "How far a kiosk's visitor may stray (256)", .low = 1, .high = COORDINATE_LIMIT},
	{"idle", "SECONDS", &kind_integer, SETTING(idle_s), COMMAND_RUN,
	 .help = "Without input, until the tour resumes (60); 0 is never", .low = 0, .high = 86400},
	{"screen-off", "HH:MM-HH:MM", &kind_span, SETTING(screen_off), COMMAND_RUN,
	 .help = "When the screen is switched off each day"},
	{"figures", nullptr, &kind_switch, SETTING(figures), COMMAND_RUN,
	 .help = "Start with the figures overlay shown"},
	{"memory", "MIB", &kind_integer, SETTING(memory_mib), COMMAND_RUN,
	 .help = "Budget for the adaptive distance (from the machine)", .low = 0, .high = 1 << 24},
	{"socket", "PATH", &kind_path, FIELD(socket), COMMAND_RUN | COMMAND_CTL,
	 .help = "The control socket, or \"none\""},

	{"out", "PATH", &kind_path, FIELD(out), COMMAND_SHOT | COMMAND_RECORD | COMMAND_CTL,
	 .help = "Where the pictures go; \"-\" is stdout", .letter = 'o'},
	{"stats", "FILE", &kind_path, FIELD(stats), COMMAND_SHOT,
	 .help = "Also write what was drawn, as JSON"},
	{"frames", "N", &kind_integer, FIELD(frames), COMMAND_RUN | COMMAND_RECORD | COMMAND_BENCH,
	 .help = "Stop after N frames of the complete view", .low = 1, .high = 100'000'000},
	{"fps", "N", &kind_integer, FIELD(fps), DISPLAYS | COMMAND_RECORD,
	 .help = "Frames a second of a recording or of --headless (60)", .low = 1, .high = 1000},
	{"height", "BLOCKS", &kind_real, FIELD(height), COMMAND_BENCH,
	 .help = "Of the camera above the ground, for frame (25)", .low = 0, .high = 4096},
	{"speed", "BLOCKS", &kind_real, FIELD(speed), COMMAND_BENCH,
	 .help = "Fly this far each second while streaming, for frame", .low = 0, .high = 10000},
	{"blocks", nullptr, &kind_switch, FIELD(blocks), COMMAND_INFO,
	 .help = "Count the blocks"},
	{"at", "X,Y,Z", &kind_positions, FIELD(at), COMMAND_INFO,
	 .help = "Describe one block; repeatable"},
	{"json", nullptr, &kind_switch, FIELD(json),
	 COMMAND_INFO | COMMAND_OUTPUTS | COMMAND_BENCH | COMMAND_CTL,
	 .help = "Print the result as JSON"},

	{"config", "FILE", &kind_path, FIELD(config), EVERY,
	 .help = "Read options from a file; see voxkiosk(5)", .command_line_only = true},
	{"verbose", nullptr, &kind_switch, FIELD(verbose), EVERY,
	 .help = "Say more", .letter = 'v'},
	{"quiet", nullptr, &kind_switch, FIELD(quiet), EVERY,
	 .help = "Only warnings and errors", .letter = 'q'},
	{"help", nullptr, &kind_switch, FIELD(help), EVERY,
	 .help = "Show this text", .letter = 'h', .command_line_only = true},
	{"version", nullptr, &kind_switch, FIELD(version), EVERY,
	 .help = "Show the version", .command_line_only = true},
	{},
};
/* clang-format on */

static_assert(ARRAY_LEN(option_table) <= OPTION_LIMIT, "a set of options is one 64-bit word");
