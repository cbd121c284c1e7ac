// Writes pages into the arena, one a group: from the staging buffer, or with GROW from the
// smaller arena that this one replaces.

layout(local_size_x = 32) in;
layout(rgba32ui, binding = 0) writeonly uniform highp uimage2D new_arena;
layout(rgba32ui, binding = 1) writeonly uniform highp uimage2D new_labels;
layout(location = 0) uniform uint page_count;

struct Staged {
	uvec4 page;
	uvec4 label;
	uvec4 texels[PAGE_TEXELS];
};

layout(std430, binding = 0) readonly buffer Staging {
	Staged staged[];
};

void main()
{
	uint group = group_index();
	uint lane = gl_LocalInvocationID.x;
	if (group >= page_count) {
		return;
	}
#ifdef GROW
	uint page = group;
	uvec4 label = texelFetch(labels, label_position(page), 0);
	uvec4 texel = arena_texel(page * PAGE_TEXELS + lane);
#else
	uint page = staged[group].page.x;
	uvec4 label = staged[group].label;
	uvec4 texel = staged[group].texels[lane];
#endif
	imageStore(new_arena, arena_position(page * PAGE_TEXELS + lane), texel);
	if (lane == 0u) {
		imageStore(new_labels, label_position(page), label);
	}
}
