// Draws at depth 0.25, in the colour of the sampled depth.

#ifdef VERTEX
void main()
{
	gl_Position = screen_triangle(-0.5);
}
#else
out vec4 color;

void main()
{
	color = vec4(texelFetch(scene_depth, ivec2(0), 0).rrr, 1.0);
}
#endif
