#include "cli/commands.h"

#include "base/clock.h"
#include "base/memory.h"
#include "client/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int START_TIME_FIELD = 22;

/* The kernel keeps the start in ticks and rounds down, so this is up to 10 ms too long. */
static int64_t process_age_ns(void)
{
	char line[1024] = "";
	FILE *file = fopen("/proc/self/stat", "re");
	const char *at = file && fgets(line, sizeof(line), file) ? strrchr(line, ')') : nullptr;
	if (file) {
		fclose(file);
	}
	for (int field = 2; at && field < START_TIME_FIELD; field++) {
		at = strchr(at + 1, ' ');
	}
	return at ? clock_read_ns(CLOCK_BOOTTIME) -
			       strtoll(at, nullptr, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK))
		  : -1;
}

static double in_ms(int64_t ns)
{
	return (double)ns / NS_PER_MS;
}

int bench_load(const struct options *options, json_t *result)
{
	int64_t called_ns = clock_now_ns();
	int64_t start_ns = called_ns - MAX(process_age_ns(), 0);
	struct client *client;
	int error = client_create_offscreen(&client, &options->settings);
	int64_t ready_ns = clock_now_ns();
	error = error ? error : client_settle(client);
	int64_t meshed_ns = clock_now_ns();
	error = error ? error : client_frame(client);
	if (!error) {
		const struct client_parts *parts = client_parts(client);
		gpu_finish(parts->gpu);
		int64_t end_ns = clock_now_ns();
		struct rusage usage;
		getrusage(RUSAGE_SELF, &usage);
		/* clang-format off */
		error = result_add(result, json_pack("{sf sf sI sI sI si si sf sf sf}",
			"wall_ms", in_ms(end_ns - start_ns),
			"cpu_ms", in_ms(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID)),
			"peak_rss_bytes", (json_int_t)usage.ru_maxrss * 1024,
			"heap_bytes", (json_int_t)memory_heap_bytes(),
			"mesh_bytes", (json_int_t)renderer_mesh_bytes(parts->renderer),
			"columns", (int)world_progress(parts->world).loaded,
			"workers", (int)pool_size(parts->pool),
			"main_at_ms", in_ms(called_ns - start_ns),
			"gpu_and_packs_at_ms", in_ms(ready_ns - start_ns),
			"meshed_at_ms", in_ms(meshed_ns - start_ns)));
		/* clang-format on */
	}
	client_destroy(client);
	return error;
}
