#include "anvil/chunk.h"

#include "anvil/draft.h"
#include "anvil/inflate.h"
#include "anvil/region.h"
#include "base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Twice what fits, so that a tool's repeated sections are forgiven. */
constexpr int SECTION_LIST_LIMIT = 2 * DRAFT_SECTIONS;
/* Of entities, and of block entities: one for each cell of the tallest column. */
constexpr int RECORD_LIMIT = DRAFT_SECTIONS * SECTION_CELLS;

struct decoder {
	struct inflater inflater;
	struct palette_cache palettes;
	struct draft_setting setting;
	struct draft draft;
	int error; /* sticky, like a reader's failure */
	char problem[192];
	char region_folder[PATH_MAX], entity_folder[PATH_MAX];
};

/* What decides whether, and how, the sections are read. */
struct chunk_facts {
	struct nbt status, sections, x, z;
	bool sections_read, wrapped, populated, deepening;
};

struct decoder *decoder_create(struct states *states, const struct dimension *dimension)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	if (decoder) {
		decoder->palettes.states = states;
		decoder->setting = (struct draft_setting){dimension->has_sky, dimension->min_y,
							  dimension->height};
		snprintf(decoder->region_folder, PATH_MAX, "%s", dimension->region_folder);
		region_entity_folder(decoder->entity_folder, dimension->region_folder);
	}
	return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
	if (decoder) {
		inflater_finish(&decoder->inflater);
		palette_cache_finish(&decoder->palettes);
		free(decoder->draft.ids);
		free(decoder);
	}
}

const char *decoder_problem(const struct decoder *decoder)
{
	return decoder->problem;
}

/* Keeps the first failure, and returns it. */
static int fail(struct decoder *decoder, int error, const char *problem)
{
	if (!decoder->error) {
		decoder->error = error == -ENOSPC ? -EBADMSG : error;
		snprintf(
			decoder->problem, sizeof(decoder->problem), "%s",
			error == -ENOMEM ? "out of memory"
			: error == -ENOSPC
				? "the world is past the limit of 65536 block states or 4096 biomes"
				: problem);
	}
	return decoder->error;
}

static int fail_reading(struct decoder *decoder, struct nbt root)
{
	return fail(decoder, -EBADMSG,
		    nbt_is_too_deep(root) ? "its NBT is nested past the limit of 512"
					  : "its NBT is cut short or malformed");
}

static void read_palette(struct decoder *decoder, struct reader *r, enum palette_kind kind,
			 int32_t data_version, struct draft_cells *cells)
{
	struct draft *draft = &decoder->draft;
	struct nbt_list list = nbt_read_list(r, NBT_LIST);
	int error = -EBADMSG;
	/* The second bound is for a section that repeats its palette tag. */
	if (list.count <= PALETTE_LIMIT &&
	    draft->id_count < 2 * SECTION_LIST_LIMIT * PALETTE_LIMIT) {
		error = alloc_reserve(&draft->ids, &draft->id_capacity,
				      draft->id_count + list.count + 1, sizeof(*draft->ids));
	}
	if (!error) {
		error = palette_read(&decoder->palettes, kind, data_version, r, list,
				     draft->ids + draft->id_count);
	}
	if (error) {
		fail(decoder, error, "a palette is past the limit of 4096 entries");
		reader_fail(r);
		return;
	}
	cells->palette_start = (uint32_t)draft->id_count;
	cells->palette_count = list.count;
	draft->id_count += list.count;
}

static void read_words(struct reader *r, struct draft_cells *cells)
{
	struct nbt array = nbt_take(r, NBT_LONG_ARRAY);
	cells->word_count = reader_be32(&array.payload);
	cells->words = array.payload.at;
}

/* The {palette, data} of blocks or biomes from 1.18 on. */
static void read_container(struct decoder *decoder, struct reader *r, enum palette_kind kind,
			   struct draft_cells *cells)
{
	for (struct nbt_tag tag; nbt_read_tag(r, &tag);) {
		if (nbt_tag_is(&tag, NBT_LIST, "palette")) {
			read_palette(decoder, r, kind, 0, cells);
		} else if (nbt_tag_is(&tag, NBT_LONG_ARRAY, "data")) {
			read_words(r, cells);
		} else {
			nbt_skip(r, tag.type);
		}
	}
	if (kind == PALETTE_BLOCKS && cells->palette_count == 0 && !r->failed) {
		fail(decoder, -EBADMSG, "a section has no palette");
	}
}

/* An array of another size counts as absent. */
static const uint8_t *read_light(struct reader *r)
{
	uint32_t size = reader_be32(r);
	const uint8_t *nibbles = reader_take(r, size);
	return size == SECTION_LIGHT_BYTES ? nibbles : nullptr;
}

static void place_section(struct decoder *decoder, int64_t y, const struct draft_section *section)
{
	struct draft *draft = &decoder->draft;
	if (y < DRAFT_MIN_Y || y >= DRAFT_MIN_Y + DRAFT_SECTIONS) {
		if (section->blocks.palette_count) {
			fail(decoder, -EBADMSG, "a section has no Y from -128 to 127");
		}
		return;
	}
	uint32_t index = (uint32_t)(y - DRAFT_MIN_Y);
	draft->sections[index] = *section;
	draft->low = draft->low == draft->high ? index : MIN(draft->low, index);
	draft->high = MAX(draft->high, index + 1);
}

static void read_section(struct decoder *decoder, struct reader *r)
{
	struct draft_section section = {};
	struct draft_cells coarse_biomes = {};
	int64_t y = INT64_MIN;
	for (struct nbt_tag tag; nbt_read_tag(r, &tag);) {
		if (nbt_tag_is(&tag, NBT_COMPOUND, "block_states")) {
			read_container(decoder, r, PALETTE_BLOCKS, &section.blocks);
		} else if (nbt_tag_is(&tag, NBT_COMPOUND, "biomes")) {
			read_container(decoder, r, PALETTE_BIOMES, &section.biomes);
		} else if (nbt_string_is(tag.name, "Y")) {
			y = nbt_integer(nbt_take(r, tag.type), y);
		} else if (nbt_tag_is(&tag, NBT_BYTE_ARRAY, "SkyLight")) {
			section.sky = read_light(r);
		} else if (nbt_tag_is(&tag, NBT_BYTE_ARRAY, "BlockLight")) {
			section.block_light = read_light(r);
		} else if (nbt_tag_is(&tag, NBT_COMPOUND, "noise_biomes")) {
			read_container(decoder, r, PALETTE_BIOMES, &coarse_biomes);
		} else if (nbt_tag_is(&tag, NBT_LIST, "Palette")) {
			read_palette(decoder, r, PALETTE_BLOCKS, decoder->draft.data_version,
				     &section.blocks);
		} else if (nbt_tag_is(&tag, NBT_LONG_ARRAY, "BlockStates")) {
			read_words(r, &section.blocks);
		} else {
			nbt_skip(r, tag.type);
		}
	}
	if (section.biomes.palette_count == 0) {
		section.biomes = coarse_biomes;
	}
	if (!r->failed) {
		place_section(decoder, y, &section);
	}
}

static void read_sections(struct decoder *decoder, struct reader *r)
{
	struct nbt_list list = nbt_read_list(r, NBT_LIST);
	if (list.count > SECTION_LIST_LIMIT) {
		fail(decoder, -EBADMSG, "it is past the limit of 512 sections");
	}
	if (decoder->error || (list.count && list.type != NBT_COMPOUND)) {
		reader_fail(r);
	}
	for (uint32_t i = 0; i < list.count && !r->failed; i++) {
		read_section(decoder, r);
	}
}

static struct column_records records_of(struct decoder *decoder, struct nbt list)
{
	struct nbt_items items = nbt_items(list);
	if (items.list.count > RECORD_LIMIT) {
		fail(decoder, -EBADMSG,
		     "it is past the limit of 1048576 entities or block entities");
	}
	if (decoder->error || items.list.type != NBT_COMPOUND) {
		return (struct column_records){};
	}
	return (struct column_records){items.reader.at, (uint32_t)reader_left(&items.reader),
				       items.list.count};
}

/* A status without its namespace. */
static struct nbt_string status_path(struct nbt status)
{
	struct nbt_string text = nbt_string(status);
	const uint8_t *colon = text.length ? memchr(text.bytes, ':', text.length) : nullptr;
	if (colon) {
		return (struct nbt_string){colon + 1,
					   (size_t)(text.bytes + text.length - colon - 1)};
	}
	return text;
}

static bool status_is_full(struct nbt status)
{
	struct nbt_string path = status_path(status);
	return nbt_string_is(path, "full") || nbt_string_is(path, "fullchunk") ||
	       nbt_string_is(path, "postprocessed");
}

/* A finished chunk that was upgraded to 1.18 and awaits its deep layers has an early status. */
static bool was_finished(struct nbt retrogen)
{
	struct nbt target = nbt_get(retrogen, "target_status");
	return status_is_full(target) || nbt_string_is(status_path(target), "heightmaps") ||
	       nbt_string_is(status_path(target), "spawn");
}

static void note_tag(struct decoder *decoder, struct chunk_facts *facts, struct nbt_string name,
		     struct nbt value)
{
	struct draft *draft = &decoder->draft;
	if (nbt_string_is(name, "Status") || nbt_string_is(name, "status")) {
		facts->status = value;
	} else if (nbt_string_is(name, "xPos")) {
		facts->x = value;
	} else if (nbt_string_is(name, "zPos")) {
		facts->z = value;
	} else if (nbt_string_is(name, "DataVersion")) {
		draft->data_version = (int32_t)nbt_integer(value, 0);
	} else if (nbt_string_is(name, "sections") || nbt_string_is(name, "Sections")) {
		facts->sections = value;
	} else if (nbt_string_is(name, "isLightOn")) {
		draft->light_is_on |= nbt_integer(value, 0) != 0;
	} else if (nbt_string_is(name, "starlight.light_version")) {
		draft->light_is_on = true;
	} else if (nbt_string_is(name, "block_entities") || nbt_string_is(name, "TileEntities")) {
		draft->block_entities = records_of(decoder, value);
	} else if (nbt_string_is(name, "entities") || nbt_string_is(name, "Entities")) {
		draft->entities = records_of(decoder, value);
	} else if (nbt_string_is(name, "Biomes")) {
		draft->numbered_biomes = value;
	} else if (nbt_string_is(name, "below_zero_retrogen")) {
		facts->deepening = was_finished(value);
	} else if (nbt_string_is(name, "TerrainPopulated")) {
		facts->populated = nbt_integer(value, 0) != 0;
	}
}

/*
 * Today's sections are read on the way, unless the chunk is already known to be unfinished. The
 * older ones under "Level" wait for the DataVersion, which may come last.
 */
static void read_chunk(struct decoder *decoder, struct reader *r, struct chunk_facts *facts)
{
	bool inside = false;
	for (;;) {
		struct nbt_tag tag;
		if (!nbt_read_tag(r, &tag)) {
			if (!inside) {
				return;
			}
			inside = false;
		} else if (!inside && nbt_tag_is(&tag, NBT_COMPOUND, "Level")) {
			inside = facts->wrapped = true;
		} else if (nbt_tag_is(&tag, NBT_LIST, "sections") &&
			   (facts->status.type == NBT_END || status_is_full(facts->status))) {
			read_sections(decoder, r);
			facts->sections_read = true;
		} else {
			note_tag(decoder, facts, tag.name, nbt_take(r, tag.type));
		}
	}
}

static bool has_numbered_blocks(const struct draft *draft, const struct chunk_facts *facts)
{
	return facts->wrapped && draft->data_version < DATA_VERSION_FLATTENING &&
	       facts->status.type == NBT_END;
}

static int check_place(struct decoder *decoder, struct column_pos pos, struct nbt x, struct nbt z)
{
	int64_t stored_x = nbt_integer(x, pos.x);
	int64_t stored_z = nbt_integer(z, pos.z);
	if (stored_x == pos.x && stored_z == pos.z) {
		return 0;
	}
	char problem[96];
	snprintf(problem, sizeof(problem), "its place in the file holds chunk %lld,%lld",
		 (long long)stored_x, (long long)stored_z);
	return fail(decoder, -EBADMSG, problem);
}

static int judge_chunk(struct decoder *decoder, const struct chunk_facts *facts)
{
	if (check_place(decoder, decoder->draft.pos, facts->x, facts->z) < 0) {
		return decoder->error;
	}
	if (has_numbered_blocks(&decoder->draft, facts)) {
		return fail(
			decoder, facts->populated ? -ENOTSUP : -ENOENT,
			"it was last saved by Minecraft 1.12 or earlier; \"Optimize World\" in the "
			"game, or a server's --forceUpgrade, converts it");
	}
	/* Editors write chunks without a status. */
	if (facts->status.type == NBT_END) {
		bool has_sections = facts->sections_read || facts->sections.type == NBT_LIST;
		return has_sections ? 0
				    : fail(decoder, -EBADMSG, "it has no status and no sections");
	}
	if (!status_is_full(facts->status) && !facts->deepening) {
		return fail(decoder, -ENOENT, "the game has not finished it");
	}
	return 0;
}

static void reset_draft(struct draft *draft, struct column_pos pos)
{
	memset(draft->sections + draft->low, 0,
	       (draft->high - draft->low) * sizeof(*draft->sections));
	draft->pos = pos;
	draft->data_version = 0;
	draft->light_is_on = false;
	draft->block_entities = draft->entities = (struct column_records){};
	draft->numbered_biomes = (struct nbt){};
	draft->id_count = draft->low = draft->high = 0;
}

static int open_record(struct decoder *decoder, const char *folder, struct column_pos pos,
		       struct reader record, struct nbt *root)
{
	decoder->error = 0;
	struct reader nbt;
	int error = inflate_record(&decoder->inflater, folder, pos, record, &nbt);
	if (error) {
		return fail(decoder, error, decoder->inflater.problem);
	}
	*root = nbt_root(nbt.at, reader_left(&nbt));
	return root->type == NBT_COMPOUND ? 0 : fail(decoder, -EBADMSG, "it is not NBT");
}

int decode_column(struct decoder *decoder, struct column_pos pos, struct reader record,
		  struct column **column)
{
	*column = nullptr;
	struct nbt root = {};
	if (open_record(decoder, decoder->region_folder, pos, record, &root) < 0) {
		return decoder->error;
	}
	struct chunk_facts facts = {};
	reset_draft(&decoder->draft, pos);
	struct reader r = root.payload;
	read_chunk(decoder, &r, &facts);
	if (!r.failed && judge_chunk(decoder, &facts) == 0 && !facts.sections_read &&
	    facts.sections.type == NBT_LIST) {
		read_sections(decoder, &facts.sections.payload);
	}
	if (decoder->error) {
		return decoder->error;
	}
	if (r.failed || facts.sections.payload.failed) {
		return fail_reading(decoder, root);
	}
	int error = draft_assemble(&decoder->draft, decoder->setting, &decoder->palettes, column);
	return error ? fail(decoder, error, "a section's data does not fit its palette") : 0;
}

int decode_entities(struct decoder *decoder, struct reader record, struct column *column)
{
	struct nbt root = {};
	if (open_record(decoder, decoder->entity_folder, column->pos, record, &root) < 0) {
		return decoder->error;
	}
	struct nbt position = {};
	struct column_records entities = {};
	struct reader r = root.payload;
	for (struct nbt_tag tag; nbt_read_tag(&r, &tag);) {
		struct nbt value = nbt_take(&r, tag.type);
		if (nbt_string_is(tag.name, "Position")) {
			position = value;
		} else if (nbt_string_is(tag.name, "Entities")) {
			entities = records_of(decoder, value);
		}
	}
	if (r.failed || decoder->error) {
		return fail_reading(decoder, root);
	}
	int error = check_place(decoder, column->pos, nbt_at(position, 0), nbt_at(position, 1));
	if (!error && entities.count && column_set_records(&column->entities, entities) < 0) {
		return fail(decoder, -ENOMEM, "");
	}
	return error;
}
