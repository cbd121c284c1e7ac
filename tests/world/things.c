#include "tests/support/test.h"

#include "base/alloc.h"
#include "tests/support/json_nbt.h"
#include "tests/support/saves.h"
#include "world/entity_kinds.h"
#include "world/things/builder.h"
#include "world/things/component.h"

#include <errno.h>
#include <stdlib.h>

constexpr int OLD_VERSION = 3700;
constexpr int NEW_VERSION = 4786;
constexpr int SKY_LIGHT = 11;
constexpr int BLOCK_LIGHT = 5;
#define POS "'Pos':[8.5,4.0,8.5]"

/* One section, whose block of interest is at 8, 4, 8. */
struct bench {
	struct states *states;
	struct pack *pack;
	const char *save;
	struct thing_kit *kit;
	state_id cells[SECTION_CELLS];
	struct column *column;
	struct column_things things;
};

static void use_pack(struct bench *bench, const char *path)
{
	thing_kit_release(bench->kit);
	pack_release(bench->pack);
	assert_int_equal(pack_open(&bench->pack, bench->states,
				   &(struct pack_options){.paths = &path, .path_count = 1}),
			 0);
	bench->kit = thing_kit_create(bench->pack, bench->save);
}

static int bench_open(void **state)
{
	struct bench *bench = *state = calloc(1, sizeof(*bench));
	bench->states = states_create();
	bench->save = test_folder();
	use_pack(bench, "builtin");
	return 0;
}

static int bench_close(void **state)
{
	struct bench *bench = *state;
	column_things_finish(&bench->things);
	column_release(bench->column);
	thing_kit_release(bench->kit);
	pack_release(bench->pack);
	states_destroy(bench->states);
	free(bench);
	return 0;
}

static void set_block(struct bench *bench, int32_t x, int32_t y, int32_t z, const char *state)
{
	int32_t id = states_parse(bench->states, state);
	assert_true(id >= 0);
	bench->cells[cell_of((struct block_pos){x, y, z})] = (state_id)id;
}

static void set_records(struct column_records *field, const char *tags, uint32_t copies)
{
	struct bytes nbt = {};
	const char *compound = test_format("{%s}", tags);
	for (uint32_t i = 0; i < copies; i++) {
		put_json(&nbt, nullptr, compound);
	}
	assert_int_equal(
		column_set_records(field,
				   (struct column_records){nbt.data, (uint32_t)nbt.size, copies}),
		0);
	bytes_finish(&nbt);
}

static void make_column(struct bench *bench)
{
	static const biome_id biomes[SECTION_BIOME_CELLS];
	column_release(bench->column);
	bench->column = column_create((struct column_pos){0, 0}, 0, 1);
	bench->column->data_version = NEW_VERSION;
	bench->column->sections[0] =
		section_create(bench->cells, biomes, (struct section_light){.uniform = SKY_LIGHT},
			       (struct section_light){.uniform = BLOCK_LIGHT});
}

static const struct column_things *build(struct bench *bench)
{
	column_things_finish(&bench->things);
	assert_int_equal(column_things_init(&bench->things, bench->kit, bench->column), 0);
	return &bench->things;
}

static const struct column_things *entity(struct bench *bench, const char *id, const char *tags)
{
	make_column(bench);
	set_records(&bench->column->entities,
		    test_format("'id':'minecraft:%s'," POS "%s%s", id, tags[0] ? "," : "", tags),
		    1);
	return build(bench);
}

static const struct column_things *block(struct bench *bench, const char *state, const char *tags)
{
	set_block(bench, 8, 4, 8, state);
	make_column(bench);
	if (tags) {
		set_records(&bench->column->block_entities,
			    test_format("'x':8,'y':4,'z':8,%s", tags), 1);
	}
	return build(bench);
}

static float extent(const struct column_things *things, int axis)
{
	return things->things[0].high[axis] - things->things[0].low[axis];
}

/* Of the table's kinds that are nothing but rows. */
static void check_every_mob(struct bench *bench, bool textured)
{
	const struct table *table = &bench->kit->looks.entities;
	size_t checked = 0;
	for (const struct table_row *row = table->rows; row < table->rows + table->count; row++) {
		char kind[LOOK_TEXT_BYTES];
		for (const char *kinds = row->field[LOOK_KINDS];
		     row->field[LOOK_FIGURE][0] && look_next_word(&kinds, kind) &&
		     !strpbrk(kind, "+*") && !strstr(kind, "item_frame");) {
			const struct column_things *things = entity(bench, kind, "");
			if (things->count != 1 ||
			    (things->instances[0].skin != SKIN_PLAIN) != textured) {
				fail_msg("%s is not drawn as it should be", kind);
			}
			checked++;
		}
	}
	assert_true(checked >= 80);
}

static void every_mob_has_a_plain_shape(void **state)
{
	check_every_mob(*state, false);
}

static void every_mob_is_textured_from_the_jar(void **state)
{
	use_pack(*state, test_fixture("client.jar"));
	check_every_mob(*state, true);
}

static void check_every_block_without_a_model(struct bench *bench, bool textured)
{
	struct arena arena = {};
	struct table table;
	size_t checked = 0;
	assert_int_equal(table_load(&table, &arena, "data/default-states.tsv"), 0);
	for (size_t row = 0; row < table.count; row++) {
		const char *name = table.rows[row].field[0];
		state_id id = (state_id)states_parse(bench->states, name);
		if (!(pack_block(bench->pack, id)->flags & BLOCK_ENTITY_DRAWN) ||
		    strcmp(name, "moving_piston") == 0) {
			continue;
		}
		const struct column_things *things = block(bench, name, nullptr);
		bool newer_than_jar = strstr(name, "poplar") || strstr(name, "straw");
		if (things->count != 1 ||
		    (!newer_than_jar && (things->instances[0].skin != SKIN_PLAIN) != textured)) {
			fail_msg("%s is not drawn as it should be", name);
		}
		checked++;
	}
	arena_finish(&arena);
	assert_true(checked >= 140);
}

static void every_block_without_a_model_has_a_plain_shape(void **state)
{
	check_every_block_without_a_model(*state, false);
}

static void every_block_without_a_model_is_textured_from_the_jar(void **state)
{
	use_pack(*state, test_fixture("client.jar"));
	check_every_block_without_a_model(*state, true);
}

static void a_sign_that_the_pack_models_keeps_only_its_text(void **state)
{
	struct bench *bench = *state;
	const char *tags =
		"'front_text':{'messages':['ab','c','','']},'back_text':{'messages':['d']}";
	assert_int_equal(block(bench, "oak_sign", tags)->instance_count, 1 + 4);
	const char *folder = test_folder();
	test_write_text(test_format("%s/assets/minecraft/blockstates/oak_sign.json", folder),
			"{\"variants\": {\"\": {\"model\": \"block/stone\"}}}");
	use_pack(bench, folder);
	assert_int_equal(block(bench, "oak_sign", tags)->instance_count, 4);
}

static void old_signs_and_glowing_ink(void **state)
{
	const struct column_things *things =
		block(*state, "oak_wall_sign", "'Text2':'ab','Color':'red'");
	assert_int_equal(things->instance_count, 3);
	assert_int_equal(things->instances[1].color, 0xff000066);
	assert_int_equal(things->instances[1].block_light, BLOCK_LIGHT);
	things = block(*state, "oak_wall_sign", "'Text2':'a','Color':'red','GlowingText':1");
	assert_int_equal(things->instance_count, 1 + 8 + 1);
	assert_int_equal(things->instances[9].color, 0xff0000ff);
	assert_int_equal(things->instances[9].block_light, 15);
}

static void banner_patterns_in_both_forms(void **state)
{
	struct bench *bench = *state;
	use_pack(bench, test_fixture("client.jar"));
	struct thing_instance old =
		block(bench, "white_banner", "'Patterns':[{'Pattern':'cre','Color':14}]")
			->instances[2];
	const struct column_things *things =
		block(bench, "white_banner",
		      "'patterns':[{'pattern':'minecraft:creeper','color':'red'}]");
	assert_int_equal(things->instance_count, 3);
	assert_int_equal(old.skin,
			 figures_skin(bench->kit->figures, "minecraft:entity/banner/creeper"));
	assert_int_equal(old.skin, things->instances[2].skin);
	assert_int_equal(old.color, things->instances[2].color);
}

static void a_beam_needs_a_pyramid_and_the_sky(void **state)
{
	struct bench *bench = *state;
	assert_int_equal(block(bench, "beacon", nullptr)->count, 0);
	for (int32_t i = 0; i < 9; i++) {
		set_block(bench, 7 + i % 3, 3, 7 + i / 3, "gold_block");
	}
	set_block(bench, 8, 7, 8, "red_stained_glass");
	const struct column_things *things = block(bench, "beacon", nullptr);
	assert_true(extent(things, 1) > 1000);
	assert_int_equal(things->instances[2].color, color_of_rgb(0xb02e26));
	set_block(bench, 8, 9, 8, "stone");
	assert_int_equal(block(bench, "beacon", nullptr)->count, 0);
}

static void mobs_are_lit_sized_and_dyed_as_saved(void **state)
{
	const struct column_things *things = entity(*state, "sheep", "");
	float adult = extent(things, 1);
	assert_int_equal(things->instances[0].sky, SKY_LIGHT);
	assert_int_equal(things->instances[0].block_light, BLOCK_LIGHT);
	assert_true(extent(things, 2) > extent(things, 0));
	things = entity(*state, "sheep", "'Rotation':[90.0,0.0],'Color':14");
	assert_true(extent(things, 2) < extent(things, 0));
	assert_int_equal(things->instances[1].color, color_of_rgb(0x84221c));
	assert_true(extent(entity(*state, "sheep", "'Age':-5"), 1) < 0.7f * adult);
	assert_int_equal(entity(*state, "sheep", "'Sheared':1")->instance_count, 1);
}

static void names_and_passengers_are_things_of_their_own(void **state)
{
	const struct column_things *things =
		entity(*state, "pig", "'CustomName':'Babe','Passengers':[{'id':'zombie'," POS "}]");
	assert_int_equal(things->count, 3);
	assert_int_equal(things->things[1].count, 1 + 4);
	assert_true(things->things[1].origin[1] > things->things[0].high[1]);
	assert_int_equal(entity(*state, "armor_stand", "'CustomName':'a','Invisible':1")->count, 0);
}

static void a_stand_takes_its_pose_and_wears_either_form_of_equipment(void **state)
{
	float rest = entity(*state, "armor_stand", "'ShowArms':1")->things[0].high[2];
	const struct column_things *things =
		entity(*state, "armor_stand", "'ShowArms':1,'Pose':{'LeftArm':[-90.0,0.0,0.0]}");
	assert_true(things->things[0].high[2] > rest + 0.2f);
	const char *forms[] = {
		"'ArmorItems':[{'id':'iron_boots'},{},{},{}],'HandItems':[{'id':'stick'}]",
		"'equipment':{'feet':{'id':'iron_boots'},'mainhand':{'id':'stick'}}"};
	for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
		things = entity(*state, "armor_stand", test_format("'Invisible':1,%s", forms[i]));
		assert_int_equal(things->instance_count, 3);
	}
}

static void displays_take_both_forms_of_transformation(void **state)
{
	const char *forms[] = {
		"{'translation':[1.0,2.0,0.0],'scale':[3.0,1.0,1.0],"
		"'left_rotation':[0.0,0.0,0.7071068,0.7071068]}",
		"[0.0,-1.0,0.0,1.0, 3.0,0.0,0.0,2.0, 0.0,0.0,1.0,0.0, 0.0,0.0,0.0,1.0]"};
	for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
		const struct column_things *things =
			entity(*state, "block_display",
			       test_format("'block_state':{'Name':'stone'},'transformation':%s",
					   forms[i]));
		assert_float_equal(things->things[0].low[0], 8.5, 1e-3);
		assert_float_equal(things->things[0].low[1], 6, 1e-3);
		assert_float_equal(extent(things, 1), 3, 1e-3);
	}
}

static void paintings_have_their_size_and_wall(void **state)
{
	const struct column_things *things =
		entity(*state, "painting", "'Motive':'minecraft:skeleton','Facing':1");
	assert_float_equal(extent(things, 2), 4, 1e-3);
	assert_float_equal(extent(things, 1), 3, 1e-3);
}

static const struct image *framed_map(struct bench *bench, const char *data)
{
	const struct column_things *things = entity(
		bench, "item_frame", test_format("'Item':{'id':'minecraft:filled_map',%s}", data));
	return figures_get_skin(bench->kit->figures, things->instances[1].skin)->image;
}

static void maps_come_from_the_save_in_both_layouts(void **state)
{
	struct bench *bench = *state;
	const uint8_t colors[128 * 128] = {[1] = 4 * 4 + 2};
	struct bytes nbt = {};
	put_compound(&nbt, "");
	put_compound(&nbt, "data");
	put_list(&nbt, NBT_BYTE_ARRAY, "colors", NBT_END, sizeof(colors));
	bytes_add(&nbt, colors, sizeof(colors));
	put_end(&nbt);
	put_end(&nbt);
	test_write_nbt(test_format("%s/data/map_1.dat", bench->save), &nbt);
	test_write_nbt(test_format("%s/data/minecraft/maps/2.dat", bench->save), &nbt);
	test_write_text(test_format("%s/data/map_3.dat", bench->save), "not gzip");
	bytes_finish(&nbt);
	const uint8_t clear_then_red[] = {0, 0, 0, 0, 255, 0, 0, 255};
	assert_memory_equal(framed_map(bench, "'tag':{'map':1}")->pixels, clear_then_red, 8);
	assert_memory_equal(framed_map(bench, "'components':{'minecraft:map_id':2}")->pixels,
			    clear_then_red, 8);
	test_log_clear();
	assert_null(framed_map(bench, "'tag':{'map':3}"));
	assert_null(framed_map(bench, "'tag':{'map':3}"));
	assert_null(framed_map(bench, "'tag':{'map':4}"));
	assert_int_equal(test_log_count("drawn blank"), 1);
}

static void items_follow_the_packs_definition_and_display(void **state)
{
	const char *folder = test_folder();
	test_write_text(
		test_format("%s/assets/shop/items/lamp.json", folder),
		"{\"model\": {\"type\": \"condition\", \"on_false\": {\"model\": \"shop:big\"}}}");
	test_write_text(
		test_format("%s/assets/shop/models/big.json", folder),
		"{\"parent\": \"block/stone\", \"display\": {\"head\": {\"scale\": [1, 3, 1]}}}");
	use_pack(*state, folder);
	const struct column_things *things =
		entity(*state, "item_display",
		       "'item_display':'head',"
		       "'item':{'id':'stick','components':{'minecraft:item_model':'shop:lamp'}}");
	assert_float_equal(extent(things, 1), 3, 1e-3);
}

static void a_bed_is_whole_as_an_item(void **state)
{
	const struct column_things *things =
		entity(*state, "item_display", "'item':{'id':'red_bed'}");
	assert_float_equal(extent(things, 2), 2, 1e-3);
}

static const struct figure *figure_of(struct bench *bench, const char *id, const char *tags,
				      size_t instance)
{
	return figures_get(bench->kit->figures,
			   entity(bench, id, tags)->instances[instance].figure);
}

static void opposite_faces_share_a_quad_unless_inside_out(void **state)
{
	const char *item = "'item':{'id':'conduit'}";
	assert_int_equal(figure_of(*state, "item_display", item, 0)->quad_count, 3);
	item = test_format("%s,'transformation':{'scale':[-1.0,1.0,1.0]}", item);
	assert_int_equal(figure_of(*state, "item_display", item, 0)->quad_count, 6);
}

static void figures_fit_their_skins(void **state)
{
	struct bench *bench = *state;
	use_pack(bench, test_fixture("client.jar"));
	const struct figure *zombie = figure_of(bench, "zombie", "", 0);
	assert_int_equal(zombie->quad_count, 6 * 3); /* its hat is clear */
	assert_int_equal(zombie->needs, NEEDS_SOLID_SKIN);
	assert_int_equal(figure_of(bench, "skeleton", "", 0)->needs, NEEDS_CUT_SKIN);
	assert_ptr_equal(figure_of(bench, "cave_spider", "", 0), figure_of(bench, "spider", "", 0));
	const char *cap = "'Invisible':1,'equipment':{'head':{'id':'leather_helmet'}}";
	assert_true(figure_of(bench, "armor_stand", cap, 1)->key >
		    figure_of(bench, "armor_stand", cap, 0)->key);
	const char *job = "'VillagerData':{'profession':'farmer'}";
	for (size_t coat = 1; coat < 3; coat++) {
		assert_true(figure_of(bench, "villager", job, coat)->key >
			    figure_of(bench, "villager", job, coat - 1)->key);
	}
}

static void text_components_in_every_form(void **state)
{
	static const struct {
		int32_t version;
		const char *nbt, *letters;
		uint32_t last_rgb;
		uint8_t last_style;
	} cases[] = {
		{OLD_VERSION, "'\\'hi\\''", "hi", 0, 0},
		{OLD_VERSION, "'not JSON'", "not JSON", 0, 0},
		{OLD_VERSION, "'null'", "", 0, 0},
		{OLD_VERSION, "'[{\\'text\\':\\'a\\',\\'color\\':\\'red\\'},\\'b\\']'", "ab",
		 0xff5555, 0},
		{NEW_VERSION, "'\\'hi\\''", "\"hi\"", 0, 0},
		{NEW_VERSION,
		 "{'text':'a','bold':1,'extra':[{'':'b'},{'text':'c','color':'#123456'}]}", "abc",
		 0x123456, TEXT_BOLD},
		{NEW_VERSION, "{'text':'a','italic':1,'extra':[{'text':'b','italic':0}]}", "ab", 0,
		 0},
		{NEW_VERSION, "{'translate':'k','fallback':'%2$s%s 5%%','with':['a','b']}", "ba 5%",
		 0, 0},
		{NEW_VERSION, "'a§A§nb§'", "ab", 0x55ff55, TEXT_UNDERLINED},
	};
	struct bench *bench = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct bytes nbt = {};
		struct letter letters[32];
		put_json(&nbt, "", test_format("{'c':%s}", cases[i].nbt));
		struct text text = component_read(
			&(struct component_text){&bench->kit->looks, cases[i].version, letters, 32},
			nbt_get(nbt_root(nbt.data, nbt.size), "c"), color_of_rgb(0));
		bytes_finish(&nbt);
		assert_int_equal(text.count, strlen(cases[i].letters));
		for (size_t at = 0; at < text.count; at++) {
			assert_int_equal(letters[at].code_point, cases[i].letters[at]);
		}
		if (text.count > 0) {
			assert_int_equal(letters[text.count - 1].color,
					 color_of_rgb(cases[i].last_rgb));
			assert_int_equal(letters[text.count - 1].style, cases[i].last_style);
		}
	}
}

static void a_column_past_the_limit_keeps_what_fits(void **state)
{
	struct bench *bench = *state;
	make_column(bench);
	set_records(&bench->column->entities,
		    test_format("'id':'text_display'," POS ",'text':'%05000d'", 0), 40);
	test_log_clear();
	assert_int_equal(build(bench)->instance_count, COLUMN_MAX_INSTANCES);
	assert_int_equal(test_log_count("chunk 0, 0"), 1);
}

static void any_allocation_may_fail(void **state)
{
	struct bench *bench = *state;
	block(bench, "oak_sign", "'Text1':'a'");
	set_records(&bench->column->entities, "'id':'item_frame','Item':{'id':'stone'}," POS, 1);
	size_t whole = build(bench)->instance_count;
	for (int64_t nth = 1; nth < 40; nth++) {
		column_things_finish(&bench->things);
		alloc_fail_nth(nth);
		struct thing_kit *kit = thing_kit_create(bench->pack, bench->save);
		int error = kit ? column_things_init(&bench->things, kit, bench->column) : -ENOMEM;
		alloc_fail_nth(0);
		assert_true(error == 0 || error == -ENOMEM);
		assert_in_range(bench->things.instance_count, 0, error ? 0 : whole);
		thing_kit_release(kit);
	}
}

static void list_undrawn(void *user, const char *id, bool drawn)
{
	const char **list = user;
	*list = drawn ? *list : test_format("%s %s", *list, id);
}

static void kinds_with_no_shape_are_listed_and_not_drawn(void **state)
{
	struct bench *bench = *state;
	const char *list = "";
	const char *riders = "'Passengers':[{'id':'mod:oak_boat'," POS "},{'id':'arrow'," POS "}]";
	assert_int_equal(entity(bench, "marker", riders)->count, 0);
	struct entity_kinds *kinds = entity_kinds_create();
	entity_kinds_visit(kinds, bench->column, list_undrawn, &list);
	entity_kinds_destroy(kinds);
	assert_string_equal(list, " mod:oak_boat arrow");
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, bench_open, bench_close)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BENCH(every_mob_has_a_plain_shape),
		ON_BENCH(every_mob_is_textured_from_the_jar),
		ON_BENCH(every_block_without_a_model_has_a_plain_shape),
		ON_BENCH(every_block_without_a_model_is_textured_from_the_jar),
		ON_BENCH(a_sign_that_the_pack_models_keeps_only_its_text),
		ON_BENCH(old_signs_and_glowing_ink),
		ON_BENCH(banner_patterns_in_both_forms),
		ON_BENCH(a_beam_needs_a_pyramid_and_the_sky),
		ON_BENCH(mobs_are_lit_sized_and_dyed_as_saved),
		ON_BENCH(names_and_passengers_are_things_of_their_own),
		ON_BENCH(a_stand_takes_its_pose_and_wears_either_form_of_equipment),
		ON_BENCH(displays_take_both_forms_of_transformation),
		ON_BENCH(paintings_have_their_size_and_wall),
		ON_BENCH(maps_come_from_the_save_in_both_layouts),
		ON_BENCH(items_follow_the_packs_definition_and_display),
		ON_BENCH(a_bed_is_whole_as_an_item),
		ON_BENCH(opposite_faces_share_a_quad_unless_inside_out),
		ON_BENCH(figures_fit_their_skins),
		ON_BENCH(text_components_in_every_form),
		ON_BENCH(a_column_past_the_limit_keeps_what_fits),
		ON_BENCH(any_allocation_may_fail),
		ON_BENCH(kinds_with_no_shape_are_listed_and_not_drawn),
	};
	return test_main(tests);
}
