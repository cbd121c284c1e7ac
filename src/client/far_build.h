/*
 * Making one patch of far terrain. Without mods that is one job. With them the columns are read by
 * one job, put to the hooks on the owner thread, and meshed by another.
 */
#pragma once

#include "anvil/store.h"
#include "client/far_edits.h"
#include "client/far_styling.h"
#include "mesh/far_mesh.h"

/* What all builds share. Workers touch only their own scratch. */
struct far_source {
	struct world_options world;
	struct states *states;
	struct far_scratch *scratch[POOL_MAX_WORKERS];
};

enum far_stage {
	FAR_STAGE_WHOLE,
	FAR_STAGE_READ,
	FAR_STAGE_DECIDE,
	FAR_STAGE_MESH
};

struct far_sample {
	const struct column *column;    /* nullptr where there is none */
	struct visibility **visibility; /* by section; nullptr where mods hide nothing */
};

struct far_build {
	struct job job;
	struct far_source *source;
	struct far_patch patch;
	struct far_styling *styling;
	const struct column **edited; /* by sample, in place of the source's; nullptr if none is */
	enum far_stage stage;
	_Atomic bool abandoned;

	uint64_t digest;  /* of the records that are shown, or 0; then of those just read */
	bool unchanged;   /* the two were the same, so nothing was built */
	bool unread;      /* the disk failed, so it is worth another try */
	uint32_t damaged; /* chunks */
	struct column_pos last_damaged;
	char problem[192]; /* of that one */
	int error;
	struct far_meshes meshes;

	/* Between the stages: the patch's samples and their ring, by z and then x. */
	struct far_sample *samples;
	uint32_t next_sample, next_section;
};

/* With its ring. */
static inline uint32_t far_sample_count(struct far_patch patch)
{
	uint32_t side = (uint32_t)far_patch_samples(patch.level) + 2;
	return side * side;
}

/* Before its first job, on the owner thread. */
int far_build_take_edits(struct far_build *build, const struct far_edits *edits);
/* The job of every stage but FAR_STAGE_DECIDE. */
void far_build_run(struct job *job, uint32_t worker);
/* That stage, on the owner thread. False if it stopped for the deadline. */
bool far_build_decide(struct far_build *build, struct terrain_hooks *hooks, int64_t deadline_ns);
void far_build_finish(struct far_build *build);
void far_source_finish(struct far_source *source);
