#include "tests/support/packs.h"

#include <math.h>
#include <string.h>

constexpr int ALL_FACES = 0x3f;
#define CUBE(texture) "{'parent':'block/cube_all','textures':{'all':" texture "}}"

static const char *textured_pack(void)
{
	const char *folder = test_folder();
	test_pack_plain(folder, "solid", 0x808080ff);
	test_pack_plain(folder, "clear", 0x80808080);
	test_pack_texture(folder, "holed", 2, 1, (uint32_t[]){0x808080ff, 0});
	return folder;
}

static const char *elements(const char *list)
{
	return test_format("{'textures':{'t':'test:solid','h':'test:holed'},'elements':[%s]}",
			   list);
}

static const struct model *model_of(struct pack *pack, const char *state)
{
	const struct block *block = test_pack_state(pack, state);
	assert_null(block->problem);
	assert_int_equal(block->part_count, 1);
	return &block->parts[0].models[0];
}

/* "x,y,z:u,v" in sixteenths, for the first and third corners. */
static const char *corners(struct pack *pack, const struct model_quad *quad)
{
	const struct quad_shape *shape = pack_shape(pack, quad->shape);
	const char *text = "";
	for (size_t c = 0; c < 4; c += 2) {
		text = test_format("%s%s%.3g,%.3g,%.3g:%.3g,%.3g", text, c ? " " : "",
				   shape->corner[c].x * 16, shape->corner[c].y * 16,
				   shape->corner[c].z * 16, shape->corner[c].u * 16,
				   shape->v[c] * 16);
	}
	return text;
}

static void faces_are_placed_turned_and_mapped(void **)
{
	static const struct {
		const char *face, *face_fields, *element_fields, *variant_fields, *corners;
		enum face facing;
	} cases[] = {
		{"down", "", "", "", "1,2,7:1,9 5,2,3:5,13", FACE_DOWN},
		{"up", "", "", "", "1,6,3:1,3 5,6,7:5,7", FACE_UP},
		{"north", "", "", "", "5,6,3:11,10 1,2,3:15,14", FACE_NORTH},
		{"south", "", "", "", "1,6,7:1,10 5,2,7:5,14", FACE_SOUTH},
		{"west", "", "", "", "1,6,3:3,10 1,2,7:7,14", FACE_WEST},
		{"east", "", "", "", "5,6,7:9,10 5,2,3:13,14", FACE_EAST},
		{"up", ",'uv':[16,0,8,4]", "", "", "1,6,3:16,0 5,6,7:8,4", FACE_UP},
		{"up", ",'uv':[0,0,8,4],'rotation':90", "", "", "1,6,3:0,4 5,6,7:8,0", FACE_UP},
		{"north", "", "", ",'y':90", "13,6,5:11,10 13,2,1:15,14", FACE_EAST},
		{"up", "", "", ",'y':-270", "9,6,1:1,7 13,6,5:5,3", FACE_UP},
		{"up", "", "", ",'y':90,'uvlock':true", "9,6,1:9,1 13,6,5:13,5", FACE_UP},
		{"up", "", "", ",'x':90,'uvlock':true", "5,7,10:11,9 1,3,10:15,13", FACE_NORTH},
		{"up", "", "", ",'x':90,'y':90,'z':90,'uvlock':true", "3,10,5:3,11 7,10,1:7,15",
		 FACE_DOWN},
		{"up", "", ",'rotation':{'origin':[1,6,3],'axis':'x','angle':45,'rescale':true}",
		 "", "1,6,3:1,3 5,2,7:5,7", FACE_NONE},
		{"up", "", ",'rotation':{'origin':[1,6,3],'x':90,'y':90}", "",
		 "1,6,3:1,3 1,2,-1:5,7", FACE_EAST},
	};
	const char *folder = textured_pack();
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		test_pack_json(folder, test_format("assets/test/models/%zu.json", i),
			       elements(test_format("{'from':[1,2,3],'to':[5,6,7]%s,'faces':{'%s':"
						    "{'texture':'#t','cullface':'%s'%s}}}",
						    cases[i].element_fields, cases[i].face,
						    cases[i].face, cases[i].face_fields)));
		test_pack_json(folder, test_format("assets/test/blockstates/%zu.json", i),
			       test_format("{'variants':{'':{'model':'test:%zu'%s}}}", i,
					   cases[i].variant_fields));
	}
	struct pack *pack = test_pack_open(folder, nullptr);
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const struct model_quad *quad = model_of(pack, test_format("test:%zu", i))->quads;
		assert_string_equal(corners(pack, quad), cases[i].corners);
		assert_int_equal(quad->facing, cases[i].facing);
		assert_int_equal(quad->cull_face,
				 cases[i].element_fields[0] ? FACE_UP : cases[i].facing);
	}
	test_pack_close(pack);
}

static void fault_texture_entry_is_an_object(void **)
{
	static const struct {
		const char *model;
		enum layer layer;
	} cases[] = {
		{CUBE("'test:solid'"), LAYER_SOLID},
		{CUBE("{'sprite':'test:solid'}"), LAYER_SOLID},
		{CUBE("{'sprite':'test:holed','force_translucent':false}"), LAYER_CUTOUT},
		{CUBE("'test:clear'"), LAYER_TRANSLUCENT},
		{CUBE("{'sprite':'test:solid','force_translucent':true}"), LAYER_TRANSLUCENT},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = textured_pack();
		test_pack_block(folder, "b", cases[i].model);
		struct pack *pack = test_pack_open(folder, nullptr);
		const struct block *block = test_pack_state(pack, "test:b");
		assert_true(block->flags & BLOCK_CUBE);
		assert_int_equal(block->full_faces, cases[i].layer == LAYER_SOLID ? ALL_FACES : 0);
		for (size_t face = 0; face < FACE_COUNT; face++) {
			assert_int_equal(model_of(pack, "test:b")->quads[face].facing, face);
			assert_int_equal(model_of(pack, "test:b")->quads[face].layer,
					 cases[i].layer);
		}
		test_pack_close(pack);
	}
}

static void faces_are_judged_by_the_texels_that_they_show(void **)
{
	const char *folder = textured_pack();
	test_pack_block(
		folder, "b",
		elements("{'from':[0,0,0],'to':[16,8,16],'shade':false,'light_emission':9,'faces':{"
			 "'down':{'texture':'h','uv':[0,0,8,16]},'up':{'texture':'#h'},"
			 "'north':{'texture':'#h','uv':[8,0,16,16]},'south':{'texture':'#t'}}},"
			 "{'from':[0,0,0],'to':[1,1,1],'shade_direction_override':'west',"
			 "'faces':{'up':{'texture':'#unknown'}}}"));
	struct pack *pack = test_pack_open(folder, nullptr);
	const struct model *model = model_of(pack, "test:b");
	assert_int_equal(model->quad_count, 4);
	assert_int_equal(model->quads[0].layer, LAYER_SOLID);
	assert_int_equal(model->quads[1].layer, LAYER_CUTOUT);
	assert_int_equal(pack_shape(pack, model->quads[0].shape)->shade_face, FACE_UP);
	assert_int_equal(pack_shape(pack, model->quads[0].shape)->emission, 9);
	assert_int_equal(pack_shape(pack, model->quads[3].shape)->shade_face, FACE_WEST);
	const struct block *block = test_pack_state(pack, "test:b");
	assert_int_equal(block->full_faces, 1 << FACE_DOWN);
	assert_null(block->cover[FACE_NORTH]);
	assert_int_equal(block->cover[FACE_SOUTH]->rows[7], 0xffff);
	assert_int_equal(block->cover[FACE_SOUTH]->rows[8], 0);
	test_pack_close(pack);
}

static void a_coincident_face_becomes_an_overlay(void **)
{
	const char *folder = textured_pack();
	test_pack_block(
		folder, "b",
		elements("{'from':[0,0,0],'to':[16,16,16],'faces':{'west':{'texture':'#t'}}},"
			 "{'from':[0,0,0],'to':[16,16,16],'faces':{'west':{'texture':'#h','"
			 "tintindex':0}}}"));
	struct pack *pack = test_pack_open(folder, nullptr);
	const struct model *model = model_of(pack, "test:b");
	assert_int_equal(model->quad_count, 1);
	assert_int_equal(model->quads->flags,
			 QUAD_TINTED | QUAD_FULL_FACE | QUAD_ON_BORDER | QUAD_TILES);
	assert_int_equal(pack_shape(pack, model->quads->shape)->overlay,
			 pack_sprite(pack, "test:holed"));
	test_pack_close(pack);
}

static void conditions_choose_parts(void **)
{
	static const struct {
		const char *when;
		bool holds;
	} cases[] = {
		{"{}", true},
		{"{'a':'x|low'}", true},
		{"{'a':'lo'}", false},
		{"{'a':'!low'}", false},
		{"{'a':'!x|y'}", true},
		{"{'b':true,'n':3}", true},
		{"{'b':true,'n':4}", false},
		{"{'absent':'true'}", false},
		{"{'OR':[{'a':'x'},{'AND':[{'b':'true'},{'n':'3'}]}]}", true},
		{"{'AND':[{'a':'low'},{'OR':[{'b':'false'},{'n':'2'}]}]}", false},
	};
	const char *folder = textured_pack();
	test_pack_block(folder, "m", CUBE("'test:solid'"));
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		test_pack_json(folder, test_format("assets/test/blockstates/%zu.json", i),
			       test_format("{'multipart':[{'when':%s,'apply':{'model':'test:m'}}]}",
					   cases[i].when));
	}
	struct pack *pack = test_pack_open(folder, nullptr);
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const struct block *block =
			test_pack_state(pack, test_format("test:%zu[a=low,b=true,n=3]", i));
		assert_null(block->problem);
		assert_int_equal(block->part_count, cases[i].holds);
	}
	test_pack_close(pack);
}

static void a_choice_covers_what_all_its_models_cover(void **)
{
	const char *folder = textured_pack();
	test_pack_block(folder, "solid", CUBE("'test:solid'"));
	test_pack_block(folder, "holed", CUBE("'test:holed'"));
	test_pack_json(folder, "assets/test/blockstates/b.json",
		       "{'variants':{'a=1':[{'model':'test:solid','weight':3},{'model':'test:solid'"
		       ",'y':90}],"
		       "'a=2':[{'model':'test:solid'},{'model':'test:holed'}]}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	const struct block *block = test_pack_state(pack, "test:b[a=1,other=0]");
	assert_int_equal(block->parts[0].total_weight, 4);
	assert_int_equal(block->full_faces, ALL_FACES);
	assert_int_equal(test_pack_state(pack, "test:b[a=2]")->full_faces, 0);
	test_pack_close(pack);
}

static void a_broken_file_costs_only_its_block(void **)
{
	const struct {
		const char *model, *blockstate, *problem;
	} cases[] = {
		{"{'parent':", nullptr, "b.json: missing or unreadable"},
		{"{'parent':'test:absent'}", nullptr, "absent.json: missing"},
		{"{'parent':'test:b'}", nullptr, "parents loop"},
		{"{'loader':'forge:obj'}", nullptr, "model loader"},
		{CUBE("'test:absent'"), nullptr, "test:absent is missing"},
		{CUBE("'#all'"), nullptr, "names no texture, loops"},
		{elements("{'from':[0,0],'to':[1,1,1]}"), nullptr, "three numbers"},
		{elements("{'from':[0,0,0],'to':[1e6,1,1]}"), nullptr, "limit of 16 blocks"},
		{"{}", "[", "unreadable"},
		{"{}", "{'variants':{'a=1':{'model':'test:b'}}}", "no variant"},
		{"{}", "{'variants':{'':[]}}", "no model"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = textured_pack();
		test_pack_block(folder, "good", CUBE("'test:solid'"));
		test_pack_block(folder, "b", cases[i].model);
		if (cases[i].blockstate) {
			test_pack_json(folder, "assets/test/blockstates/b.json",
				       cases[i].blockstate);
		}
		struct pack *pack = test_pack_open(folder, nullptr);
		test_log_clear();
		const struct block *block = test_pack_state(pack, "test:b");
		assert_int_equal(block->flags & (BLOCK_PLACEHOLDER | BLOCK_OPAQUE),
				 BLOCK_PLACEHOLDER);
		assert_int_equal(block->full_faces, 0);
		assert_non_null(strstr(block->problem, cases[i].problem));
		assert_int_equal(test_pack_state(pack, "test:b[waterlogged=true]")->fluid,
				 FLUID_WATER);
		assert_int_equal(test_log_count("is drawn as a placeholder"), 1);
		assert_true(test_pack_state(pack, "test:good")->flags & BLOCK_OPAQUE);
		test_pack_close(pack);
	}
}

static void a_block_entity_draws_only_where_the_pack_does_not(void **)
{
	const char *folder = textured_pack();
	test_pack_block(folder, "empty", "{'textures':{'particle':'test:solid'}}");
	test_pack_block(folder, "cube", CUBE("'test:solid'"));
	test_pack_json(folder, "assets/minecraft/blockstates/chest.json",
		       "{'variants':{'':{'model':'test:empty'}}}");
	test_pack_json(folder, "assets/minecraft/blockstates/red_bed.json",
		       "{'variants':{'':{'model':'test:cube'}}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	assert_int_equal(test_pack_state(pack, "chest")->part_count, 0);
	assert_true(test_pack_state(pack, "chest")->flags & BLOCK_ENTITY_DRAWN);
	assert_false(test_pack_state(pack, "red_bed")->flags & BLOCK_ENTITY_DRAWN);
	test_pack_close(pack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(faces_are_placed_turned_and_mapped),
		cmocka_unit_test(fault_texture_entry_is_an_object),
		cmocka_unit_test(faces_are_judged_by_the_texels_that_they_show),
		cmocka_unit_test(a_coincident_face_becomes_an_overlay),
		cmocka_unit_test(conditions_choose_parts),
		cmocka_unit_test(a_choice_covers_what_all_its_models_cover),
		cmocka_unit_test(a_broken_file_costs_only_its_block),
		cmocka_unit_test(a_block_entity_draws_only_where_the_pack_does_not),
	};
	return test_main(tests);
}
