#include "render/gpu_state.h"

#include "base/embedded.h"
#include "base/log.h"

#include <assert.h>

static const char preamble[] = "#version 310 es\n"
			       "precision highp float;\n"
			       "precision highp int;\n"
			       "precision highp sampler2D;\n"
			       "precision highp usampler2D;\n"
			       "precision mediump sampler2DArray;\n";

static const char *text_of(const char *file)
{
	return file ? embedded_find(file)->data : "";
}

static void attach_stage(GLuint program, GLenum stage, const struct program_source *source,
			 bool float_scene)
{
	const char *texts[] = {
		preamble,
		stage == GL_VERTEX_SHADER     ? "#define VERTEX\n"
		: stage == GL_FRAGMENT_SHADER ? "#define FRAGMENT\n"
					      : "#define COMPUTE\n",
		float_scene ? "#define FLOAT_SCENE\n" : "",
		source->defines ? source->defines : "",
		text_of("shaders/color.glsl"),
		text_of("shaders/frame.glsl"),
		text_of(source->libraries[0]),
		text_of(source->libraries[1]),
		"#line 1\n",
		text_of(source->file),
	};
	GLuint shader = glCreateShader(stage);
	glShaderSource(shader, ARRAY_LEN(texts), texts, nullptr);
	glCompileShader(shader);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

static void report(GLuint program, const struct program_source *source)
{
	char cause[LOG_LINE_BYTES] = "";
	GLuint shaders[2];
	GLsizei count = 0;
	glGetAttachedShaders(program, ARRAY_LEN(shaders), &count, shaders);
	glGetProgramInfoLog(program, sizeof(cause), nullptr, cause);
	for (GLsizei i = 0; i < count; i++) {
		GLint compiled = GL_FALSE;
		glGetShaderiv(shaders[i], GL_COMPILE_STATUS, &compiled);
		if (!compiled) {
			glGetShaderInfoLog(shaders[i], sizeof(cause), nullptr, cause);
		}
	}
	log_error("%s: the GL driver does not build it: %s", source->file, cause);
}

static GLuint build(const struct program_source *source, bool float_scene)
{
	GLuint program = glCreateProgram();
	if (source->compute) {
		attach_stage(program, GL_COMPUTE_SHADER, source, float_scene);
	} else {
		attach_stage(program, GL_VERTEX_SHADER, source, float_scene);
		attach_stage(program, GL_FRAGMENT_SHADER, source, float_scene);
	}
	glLinkProgram(program);
	return program;
}

static struct gpu_program *find_or_build(struct gpu *gpu, const struct program_source *source)
{
	bool float_scene = gpu->float_scene && !source->compute;
	for (size_t i = 0; i < gpu->program_count; i++) {
		if (gpu->programs[i].source == source &&
		    gpu->programs[i].float_scene == float_scene) {
			return &gpu->programs[i];
		}
	}
	assert(gpu->program_count < GPU_MAX_PROGRAMS);
	struct gpu_program *program = &gpu->programs[gpu->program_count++];
	*program = (struct gpu_program){source, float_scene, build(source, float_scene), false};
	return program;
}

void gpu_prepare_program(struct gpu *gpu, const struct program_source *source, enum program_use use)
{
	if (use == USED_ALWAYS || gpu->on_display) {
		find_or_build(gpu, source);
	}
}

bool gpu_use_program(struct gpu *gpu, const struct program_source *source)
{
	struct gpu_program *program = find_or_build(gpu, source);
	/* Not asked before now, since a driver may be building it on a thread of its own. */
	GLint linked = GL_TRUE;
	if (!program->checked) {
		glGetProgramiv(program->name, GL_LINK_STATUS, &linked);
		program->checked = true;
	}
	if (!linked) {
		report(program->name, source);
		glDeleteProgram(program->name);
		program->name = 0;
	}
	glUseProgram(program->name);
	return program->name != 0;
}
