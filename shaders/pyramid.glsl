// The farthest depth of every 4x4, 16x16 and 64x64 pixels. A group takes 64x64, a thread 8x8.

layout(local_size_x = 8, local_size_y = 8) in;
layout(r32f, binding = 0) writeonly uniform highp image2D pyramid;

shared float eights[8][8];

float max_of(vec4 values)
{
	return max(max(values.x, values.y), max(values.z, values.w));
}

void main()
{
	ivec2 thread = ivec2(gl_GlobalInvocationID.xy);
	ivec2 lane = ivec2(gl_LocalInvocationID.xy);
	vec2 pixel = 1.0 / vec2(textureSize(scene_depth, 0));
	float eight = 0.0;
	for (int i = 0; i < 4; i++) {
		ivec2 texel = thread * 2 + ivec2(i & 1, i >> 1);
		float four = 0.0;
		for (int k = 0; k < 4; k++) {
			vec2 middle = vec2(texel * 4 + ivec2(k & 1, k >> 1) * 2 + 1);
			four = max(four, max_of(textureGather(scene_depth, middle * pixel)));
		}
		imageStore(pyramid, pyramid_position(texel, 1), vec4(four));
		eight = max(eight, four);
	}
	eights[lane.y][lane.x] = eight;
	barrier();

	if ((lane & 1) == ivec2(0)) {
		float sixteen = max_of(vec4(eight, eights[lane.y][lane.x + 1], eights[lane.y + 1][lane.x],
			eights[lane.y + 1][lane.x + 1]));
		imageStore(pyramid, pyramid_position(thread / 2, 2), vec4(sixteen));
	}
	if (lane == ivec2(0)) {
		for (int i = 1; i < 64; i++) {
			eight = max(eight, eights[i >> 3][i & 7]);
		}
		imageStore(pyramid, pyramid_position(thread / 8, 3), vec4(eight));
	}
}
