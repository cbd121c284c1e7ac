#include "client/far.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/far_build.h"
#include "client/far_watch.h"

#include <errno.h>
#include <stdlib.h>

/* New damage is taken for a torn write, and the old meshes stay, until it has lasted this long. */
constexpr int64_t TORN_WRITE_NS = 10 * NS_PER_S;
/* Columns that may be held while mods decide about them: about 100 MiB. */
constexpr int HELD_SAMPLE_LIMIT = 2048;
constexpr int HELD_SAMPLE_RESERVE = 512; /* further, for level 1 alone */

struct far_work {
	struct far_build build;
	struct far *far;
	struct far_node *node; /* nullptr once abandoned */
};

struct far {
	struct far_source source;
	struct terrain *terrain;
	struct far_sink sink;
	struct far_tree tree;
	struct far_styling *styling; /* nullptr until it is needed */
	uint64_t stylings, epochs;
	struct spares spare_work;
	struct far_watch watch;
	struct far_edits edits;
	struct loop_timer retry;
	int64_t last_wait_ns;

	bool unplanned; /* memory ran out while planning */
	bool warned, damage_reported;
	uint32_t unfinished;        /* leaves, when the tree was last walked */
	uint32_t unfinished_finest; /* of those */
	uint32_t working, held_samples;

	/* Of the update under way. */
	struct terrain_hooks *hooks; /* nullptr unless they concern far terrain */
	int64_t deadline_ns;
	bool finest_first; /* mods are slow, and a gap beside full detail is the one that shows */
	bool progressed, out_of_time;
};

static void warn_once(struct far *far)
{
	if (!far->warned) {
		log_warn("out of memory for far terrain, which will have holes; lower --far");
	}
	far->warned = true;
}

static void report_damage(struct far *far, const struct far_build *build)
{
	if (!build->damaged || far->damage_reported) {
		return;
	}
	far->damage_reported = true;
	char path[PATH_MAX];
	struct column_pos pos = build->last_damaged;
	log_warn("%s: far terrain lacks chunk %d,%d: %s (`voxkiosk info` finds any others)",
		 region_path(path, far->source.world.region_folder, region_of(pos)), pos.x, pos.z,
		 build->problem);
}

static void free_work(struct far_work *work)
{
	struct far *far = work->far;
	if (work->build.stage != FAR_STAGE_WHOLE) {
		far->held_samples -= far_sample_count(work->build.patch);
	}
	far->working--;
	far->tree.changed = true;
	far_build_finish(&work->build);
	spares_give(&far->spare_work, work);
}

/* Gives up what is being built or waits to be shown. */
static void halt(struct far *far, struct far_node *node)
{
	struct far_work *work = node->work;
	if (node->is_waiting) {
		far_meshes_finish(&node->waiting);
		node->digest = 0;
	}
	node->current &= !work && !node->is_waiting;
	node->is_waiting = false;
	node->work = nullptr;
	if (!work) {
		return;
	}
	work->node = nullptr;
	work->build.abandoned = true;
	if (work->build.stage == FAR_STAGE_DECIDE ||
	    pool_cancel(far->source.world.pool, &work->build.job)) {
		free_work(work);
	}
}

static void forget(struct far *far, struct far_node *node)
{
	halt(far, node);
	node->current = false;
	node->digest = 0;
}

static void retract(struct far *far, struct far_node *node)
{
	for (size_t i = 0; i < node->shown.count; i++) {
		far->sink.retract(far->sink.user, node->shown.sections[i].pos, node->patch.level);
	}
	far_meshes_finish(&node->shown);
	node->is_shown = false;
}

static void hide(struct far *far, struct far_node *node)
{
	forget(far, node);
	retract(far, node);
	node->damaged = 0;
}

static void destroy_node(struct far *far, struct far_node *node)
{
	hide(far, node);
	spares_give(&far->tree.nodes, node);
}

/* Children first, so that `visit` may destroy the node. Accepts nullptr. */
static void visit_all(struct far *far, struct far_node *node,
		      void (*visit)(struct far *far, struct far_node *node))
{
	for (size_t i = 0; node && i < 4; i++) {
		visit_all(far, node->children[i], visit);
	}
	if (node) {
		visit(far, node);
	}
}

static void visit_roots(struct far *far, void (*visit)(struct far *far, struct far_node *node))
{
	for (struct far_node *root = far->tree.roots, *next; root; root = next) {
		next = root->next_root;
		visit_all(far, root, visit);
	}
	far->tree.changed = true;
}

static void outdate_if_unread(struct far *, struct far_node *node)
{
	node->current &= !node->unread;
}

static void retry(void *user)
{
	visit_roots(user, outdate_if_unread);
}

static void note_disk_errors(struct far *far, struct far_node *node, const struct far_build *build)
{
	if (node->unread && !build->unread) {
		far->last_wait_ns = 0;
	}
	node->unread = build->unread;
	if (build->unread && far->source.world.follow && !far->retry.armed) {
		far->last_wait_ns = region_next_wait_ns(far->last_wait_ns);
		loop_timer_set(far->source.world.loop, &far->retry,
			       clock_now_ns() + far->last_wait_ns);
	}
}

/* Whether new damage may yet pass, so that what is shown should stay. */
static bool looks_passing(struct far_node *node, const struct far_build *build)
{
	if (!node->is_shown || !node->digest || build->damaged <= node->damaged) {
		node->damaged_since_ns = 0;
		return false;
	}
	node->damaged_since_ns = node->damaged_since_ns ? node->damaged_since_ns : clock_now_ns();
	return build->unread || clock_now_ns() - node->damaged_since_ns < TORN_WRITE_NS;
}

static void end_work(struct far_work *work)
{
	struct far_build *build = &work->build;
	struct far_node *node = work->node;
	if (node) {
		node->work = nullptr;
		note_disk_errors(work->far, node, build);
	}
	if (node && build->error) {
		warn_once(work->far);
		node->is_waiting = !node->is_shown;
	} else if (node && !build->unchanged && !looks_passing(node, build)) {
		report_damage(work->far, build);
		node->waiting = build->meshes;
		node->is_waiting = true;
		/* The digest may cover records that the meshes lack, and must then match no other.
		 */
		node->digest = build->unread ? -build->digest : build->digest;
		node->damaged = build->damaged;
		build->meshes = (struct far_meshes){};
	}
	free_work(work);
}

static void job_done(struct job *job)
{
	struct far_work *work = CONTAINER_OF(job, struct far_work, build.job);
	struct far_build *build = &work->build;
	if (work->node && build->stage == FAR_STAGE_READ && !build->error && !build->unchanged) {
		build->stage = FAR_STAGE_DECIDE;
		work->far->tree.changed = true;
	} else {
		end_work(work);
	}
}

static void submit(struct far *far, struct far_work *work)
{
	far_styling_release(work->build.styling);
	work->build.styling = far->styling;
	far->styling->references++;
	int error = work->build.error;
	error = error ? error : pool_submit(far->source.world.pool, &work->build.job);
	if (error) {
		work->build.error = error;
		end_work(work);
	}
}

static void start_work(struct far *far, struct far_node *node)
{
	uint32_t samples = far->hooks ? far_sample_count(node->patch) : 0;
	uint32_t limit = HELD_SAMPLE_LIMIT + (node->patch.level == 1 ? HELD_SAMPLE_RESERVE : 0);
	if (samples && far->held_samples + samples > limit) {
		return;
	}
	if (!far->styling) {
		/* Extending a styling counts its revision up in the low half. */
		far->styling = far_styling_create(far->source.world.pack, far->source.world.has_sky,
						  ++far->stylings << 32);
	}
	struct far_work *work = far->styling ? spares_take(&far->spare_work) : nullptr;
	node->current = true;
	if (!work) {
		warn_once(far);
		node->is_waiting = !node->is_shown;
		far->tree.changed = true;
		return;
	}
	far->working++;
	far->held_samples += samples;
	node->work = work;
	work->far = far;
	work->node = node;
	work->build.job =
		(struct job){.run = far_build_run, .done = job_done, .priority = node->priority};
	work->build.source = &far->source;
	work->build.patch = node->patch;
	work->build.stage = far->hooks ? FAR_STAGE_READ : FAR_STAGE_WHOLE;
	work->build.digest = node->digest;
	work->build.error = far_build_take_edits(&work->build, &far->edits);
	submit(far, work);
}

/* Some progress is made however late it is. */
static bool has_time(struct far *far)
{
	far->out_of_time =
		far->out_of_time || (far->progressed && clock_now_ns() >= far->deadline_ns);
	far->progressed = true;
	return !far->out_of_time;
}

static void decide(struct far *far, struct far_work *work)
{
	struct far_build *build = &work->build;
	if (!far_build_decide(build, far->hooks, far->deadline_ns)) {
		far->out_of_time = true;
		return;
	}
	build->error = build->error ? build->error : far_styling_extend(&far->styling, far->hooks);
	build->stage = FAR_STAGE_MESH;
	submit(far, work);
}

static void show(struct far *far, struct far_node *node)
{
	retract(far, node);
	for (size_t i = 0; i < 4; i++) {
		visit_all(far, node->children[i], destroy_node);
		node->children[i] = nullptr;
	}
	node->shown = node->waiting;
	node->waiting = (struct far_meshes){};
	node->is_waiting = false;
	node->is_shown = true;
	size_t published = 0;
	for (size_t i = 0; i < node->shown.count; i++) {
		struct far_section section = node->shown.sections[i];
		if (far->sink.publish(far->sink.user, section.pos, node->patch.level,
				      section.mesh) == 0) {
			node->shown.sections[published++] =
				(struct far_section){section.pos, nullptr};
		}
		mesh_destroy(section.mesh);
	}
	node->shown.count = published;
}

static bool is_ready(const struct far_node *node)
{
	if (!node || node->role != FAR_SPLIT) {
		return !node || node->role == FAR_UNUSED || node->is_shown || node->is_waiting;
	}
	return is_ready(node->children[0]) && is_ready(node->children[1]) &&
	       is_ready(node->children[2]) && is_ready(node->children[3]);
}

/* When the meshes under a node may go on show. */
enum showing {
	SHOW_IN_TIME,
	SHOW_NOT_YET, /* a coarser node still stands for them */
	SHOW_AT_ONCE  /* that node has just gone */
};

static void advance_leaf(struct far *far, struct far_node *node, enum showing showing)
{
	for (size_t i = 0; i < 4; i++) {
		visit_all(far, node->children[i], halt);
	}
	bool its_turn = node->patch.level == 1 || !far->finest_first;
	if (its_turn && node->work && node->work->build.stage == FAR_STAGE_DECIDE &&
	    has_time(far)) {
		decide(far, node->work);
	}
	if (node->is_waiting &&
	    (showing == SHOW_AT_ONCE || (showing == SHOW_IN_TIME && has_time(far)))) {
		show(far, node);
	}
	if (!node->current && !node->work && !node->is_waiting) {
		start_work(far, node);
	}
	if (!node->current || node->work || node->is_waiting) {
		far->unfinished++;
		far->unfinished_finest += node->patch.level == 1;
	}
}

/* False if the node is gone. */
static bool advance(struct far *far, struct far_node *node, enum showing showing)
{
	if (node->role == FAR_UNUSED) {
		visit_all(far, node, destroy_node);
		return false;
	}
	if (node->role == FAR_LEAF) {
		advance_leaf(far, node, showing);
		return true;
	}
	halt(far, node);
	/* After a jump, coarse cells around the camera would be worse than a moment's gap. */
	if (node->is_shown && (node->meets_detail || is_ready(node))) {
		hide(far, node);
		showing = SHOW_AT_ONCE;
	} else if (node->is_shown) {
		showing = SHOW_NOT_YET;
	}
	for (size_t i = 0; i < 4; i++) {
		if (node->children[i] && !advance(far, node->children[i], showing)) {
			node->children[i] = nullptr;
		}
	}
	return true;
}

static void restyle(struct far *far, void (*visit)(struct far *far, struct far_node *node))
{
	visit_roots(far, visit);
	far_styling_release(far->styling);
	far->styling = nullptr;
}

bool far_update(struct far *far, const struct view *views, uint32_t view_count, int64_t deadline_ns)
{
	const struct world_options *world = &far->source.world;
	if (!world->region_folder && !world->generate) {
		return false;
	}
	if (far_tree_aim(&far->tree, views, view_count) || far->unplanned) {
		far->unplanned = far_tree_plan(&far->tree) < 0 ||
				 far_watch_plan(&far->watch, &far->tree, world) < 0;
		far->tree.changed = true;
	}
	if (far->epochs != terrain_epochs(far->terrain)) {
		far->epochs = terrain_epochs(far->terrain);
		restyle(far, forget);
	}
	if (!far->tree.changed) {
		return false;
	}
	struct terrain_hooks *hooks = terrain_hooks(far->terrain);
	far->hooks = hooks && (hooks->decide || hooks->recipe) ? hooks : nullptr;
	far->deadline_ns = deadline_ns;
	far->tree.changed = far->progressed = far->out_of_time = false;
	far->finest_first = far->hooks && far->unfinished_finest;
	far->unfinished = far->unfinished_finest = 0;
	for (struct far_node **link = &far->tree.roots; *link;) {
		struct far_node *next = (*link)->next_root;
		if (advance(far, *link, SHOW_IN_TIME)) {
			link = &(*link)->next_root;
		} else {
			*link = next;
		}
	}
	far->tree.changed |= far->out_of_time || (far->finest_first && !far->unfinished_finest);
	return far->tree.changed || far->unplanned;
}

bool far_complete(const struct far *far)
{
	return !far->tree.eye_count || (!far->tree.changed && !far->unplanned && !far->unfinished &&
					far->epochs == terrain_epochs(far->terrain));
}

void far_set_pack(struct far *far, struct pack *pack)
{
	restyle(far, hide);
	pack_retain(pack);
	pack_release(far->source.world.pack);
	far->source.world.pack = pack;
}

struct far *far_create(const struct far_options *options)
{
	struct far *far = calloc(1, sizeof(*far));
	if (!far) {
		return nullptr;
	}
	far->source.world = *options->world;
	far->source.states = pack_states(pack_retain(options->world->pack));
	far->terrain = options->terrain;
	far->sink = options->sink;
	far->spare_work.item_bytes = sizeof(struct far_work);
	far->retry = (struct loop_timer){.fire = retry, .user = far};
	far_tree_init(&far->tree);
	far_edits_init(&far->edits, terrain_world(far->terrain), &far->tree);
	return far;
}

void far_destroy(struct far *far)
{
	if (!far) {
		return;
	}
	restyle(far, destroy_node);
	while (far->working) {
		pool_wait(far->source.world.pool);
	}
	loop_timer_cancel(far->source.world.loop, &far->retry);
	far_edits_finish(&far->edits);
	far_watch_finish(&far->watch);
	far_source_finish(&far->source);
	pack_release(far->source.world.pack);
	spares_finish(&far->tree.nodes);
	spares_finish(&far->spare_work);
	free(far);
}
