/* Vertex formats as tables. */
#pragma once

#include "render/pass.h"

enum attribute_reading {
	ATTRIBUTE_FLOAT,
	ATTRIBUTE_FRACTION, /* an integer, scaled to 0..1 or -1..1 */
	ATTRIBUTE_INTEGER
};

struct vertex_attribute {
	GLint size;
	GLenum type;
	enum attribute_reading reading;
	GLuint offset;
};

/* Gives the bound vertex array these attributes, at the locations from `first` up. */
static inline void attributes_enable(const struct vertex_attribute *attributes, GLuint count,
				     GLuint first, GLuint binding)
{
	for (GLuint i = 0; i < count; i++) {
		const struct vertex_attribute *one = &attributes[i];
		if (one->reading == ATTRIBUTE_INTEGER) {
			glVertexAttribIFormat(first + i, one->size, one->type, one->offset);
		} else {
			glVertexAttribFormat(first + i, one->size, one->type,
					     one->reading == ATTRIBUTE_FRACTION, one->offset);
		}
		glVertexAttribBinding(first + i, binding);
		glEnableVertexAttribArray(first + i);
	}
}
