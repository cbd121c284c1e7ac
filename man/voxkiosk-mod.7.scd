voxkiosk-mod(7)

# NAME

voxkiosk-mod - write, build and run mods for voxkiosk

# DESCRIPTION

A mod hides terrain, changes or adds geometry, draws overlays, or asks for a
stencil buffer. It is C written against one header, _voxkiosk/mod.h_, which is
also the reference. The same source builds to a shared object and to a wasm
module, and the two behave the same.

# A FIRST MOD

Install a compiler for each target, and the wasm engine:

```
sudo apt install gcc clang-22 lld-22 libjavascriptcoregtk-4.1-0
```

The package voxkiosk-dev has the header. In a source tree, use its _include_
folder in place of _/usr/include_ below, and _build/voxkiosk_ as the program.

Save this as _bare.c_. It hides the leaves, or whichever blocks a setting names,
and puts a caption on the screen.

```
#include <voxkiosk/mod.h>

static int setup(struct vox_call *call)
{
	char blocks[256] = "*_leaves";
	vox_setting(call, "blocks", blocks, sizeof(blocks));
	struct vox_recipe hide = {vox_state_set(call, blocks), VOX_HIDE};
	vox_add_recipe(call, &hide);
	vox_log(call, VOX_LOG_INFO, "ready");
	return VOX_OK;
}

static int draw(struct vox_call *call, const struct vox_frame *frame)
{
	struct vox_text caption = {.at = {16, 16}, .size = frame->height / 20,
		.color = VOX_RGBA(0, 0, 0, 255), .text = "My first mod"};
	vox_set_style(call, (struct vox_style){VOX_OVERLAY, .screen = 1});
	vox_draw_texts(call, &caption, 1);
	return VOX_OK;
}

VOX_MOD(.id = "bare", .setup = setup, .draw = draw)
```

Build both kinds, and take a picture of the demo world with each:

```
cc -O2 -shared -fPIC -I/usr/include bare.c -o bare.so
clang-22 --target=wasm32 -O2 -ffreestanding -nostdlib \\
	-Wl,--no-entry -idirafter /usr/include bare.c -o bare.wasm
voxkiosk shot --mod bare.so -o native.png
voxkiosk shot --mod bare.wasm -o wasm.png
cmp native.png wasm.png
voxkiosk shot --mod bare.wasm --mod-set 'bare.blocks=*_stairs' -o open.png
```

Each run logs *mod bare: ready*. On a kiosk, name the mod in the config file,
see *voxkiosk*(5):

```
mod = /etc/voxkiosk/bare.wasm

[mod.bare]
blocks = *_stairs, *_leaves
```

A running voxkiosk loads a mod again when its file changes, and on
*voxkiosk ctl reload mods*. It stops all callbacks, waits for the jobs and
frames that use them, and only then unloads the code. No state is carried over.

A wasm mod has no C library. A native one may use it, but then no longer builds
as wasm. On Arm, add *-ffp-contract=off* to the native build to get the same
floating-point results as wasm.

# LISTENERS

Each is a field of *VOX_MOD()*. Listeners run in the order of the mods'
*.depends*, and otherwise in the order that the mods were given. A hook that no
mod listens to costs nothing.

*setup*
	Once. Reads settings, and registers state sets, recipes, textures and keys.
	A recipe hides, replaces, appends to or tints every block of a state set.

*mesh_visibility*
	For each section, before it is meshed and when its snapshot changes. Hides
	the section, cells or faces, and can set a floor on the light. Far terrain
	follows all of that; there a wide cell loses a face if at least half of its
	outermost blocks on that side do. See *TIMING*.

*add_section_geometry*
	For each build of a section, empty ones included. Adds quads. With
	*VOX_WORKER_SAFE* it runs on the workers. Far terrain does not get them.

*recipe*
	On a worker, for each section with cells of a recipe that has a callback.
	Far terrain follows only what recipes were given in setup.

*screen_overlay*
	When the eye is inside a block or a fluid. Can cancel what that would draw.

*extract_level_render_state*
	For each view of each frame. Reads the camera, its frustum and distances,
	the fog and the ground, and puts values in the frame's store. Mods that
	depend on it can read them. It is not told what terrain hides.

*draw*
	After extraction. Reads the store, and draws lines, boxes, textured quads
	and text: before or after translucent terrain, or over everything. It can
	test and write depth and stencil, and fade by the scene's depth. It has no
	route to the world.

*configure_main_render_target*
	Whenever the main target is made again. Can ask for stencil.

A section's snapshot is its own cells and one more all around. Ids of states and
biomes differ from run to run, so name blocks with *vox_state_set()*.

# TIMING

Visibility listeners, and geometry listeners that are not *VOX_WORKER_SAFE*, run
between frames on the thread that draws. It looks for a due frame about every
millisecond, but only between sections: a call is never interrupted. A frame can
therefore start late by the time that all mods take for two sections, one near
and one far.

While that time and the drawing fit in one refresh, a slow mod delays meshes and
no flip. Beyond it, flips are missed for as long as terrain is being built. Keep
a call under a millisecond, and see *bench mods* below. Fuel ends a wasm
call after 4 to 9 ms on a server processor, and later on a slower one, so it
stops a runaway call but does not guarantee the flip. Nothing ends a native call.

The overlay, extract and draw listeners are part of each frame, and add their
whole time to it.

# EXAMPLES

The sources and a Makefile are in _/usr/share/doc/voxkiosk-dev/examples_. A source
tree builds them into _build/examples_. All work without settings.

*cutaway*
	Hides everything above *height* (default 40) or outside
	*box*=_X1,Y1,Z1,X2,Y2,Z2_, and lights the rest to *light* (default 13).

*xray*
	Leaves only the ores, or the patterns in *show*.

*borders*
	Translucent chunk borders in *color*=_R,G,B,A_, between *heights*=_Y1,Y2_.

*autumn*
	Tints leaves and grass, and replaces flowers with fallen leaves.

*markers*
	Labels a place for each setting _NAME_=_X,Y,Z_, or else a grid on the ground.

*spotlight*
	Uses stencil to outline *box*=_X1,Y1,Z1,X2,Y2,Z2_, or else the section
	ahead, through walls.

# FAULTS

Each fault gives one message that names the mod, and the world is still drawn.

- A mod is left out if its file is damaged, its ABI version is another, a
  dependency is missing or in a cycle, or its setup fails.
- A bad value refuses all the output of that call. In a terrain listener, the
  next call is taken as usual. Any other listener is turned off.
- A panic, a trap or running out of fuel drops the call's output and turns that
  listener off until mods are reloaded. What it had decided for the terrain is
  built again without it.
- After a trap or running out of fuel, a wasm mod's other listeners on that
  thread go on in a new instance, with its variables as setup left them.
- A fault in the target listener also refuses the target that was being made.

# PROTECTION

Mods are loaded only from the paths that the operator names. The output of both
kinds is checked before it is used, and neither is given a pointer to the
program's own data or a GPU object.

A *native* mod runs inside the process, with all of its rights. It is protected
against nothing else: it can read and write any memory or file, the world
included. It cannot be preempted, so an endless loop hangs the program. A crash
or an abort ends the program, with a line that names the mod. C++ and Rust mods
must catch their own exceptions and panics, and return *VOX_PANIC*.

A *wasm* mod can reach only its own memory and the functions in the header. It
has no files, network or clock. A wild access, an endless loop, runaway
recursion and exhausted memory end that call and not the program. It is not
protected against itself: a wild access within its own 64 MiB does not trap. It
can also make every frame slow, or draw over the picture, within its limits.

Wasm contains the faults of mods that the operator trusts. It is not a boundary
against hostile ones: the engine is JavaScriptCore, a compiler inside the same
process, which Debian 12 supports only for trusted content. It is loaded with
the first wasm mod. It reserves tens of gigabytes of address space and needs
writable code, so a service must not set *LimitAS* or *MemoryDenyWriteExecute*.

# LIMITS

[[ *What*
:[ *Limit*
|  Mods
:  64
|  State sets, recipes and keys of a mod
:  256 each
|  Textures named by all mods
:  2047
|  Visibility records in a section
:  4096
|  Added quads
:  256 a cell, 262144 a section
|  Level state in a frame
:  64 KiB a key, 1 MiB a mod, 8 MiB in all
|  Draw commands in a view
:  65536
|  Log lines of a mod
:  100 a minute
|  Wasm file; memory
:  16 MiB; 64 MiB
|  Wasm call depth; locals; table
:  512; 10000; 65536 entries
|  Wasm fuel for a call
:  10 million; 200 million in setup and on workers

Each call of a function and each turn of a loop costs one unit of fuel for every
instruction in its body, whether or not a branch skips it. A call to the host
costs at least 500, and one more for every 16 bytes of its buffers.

Wasm modules may use bulk memory, sign extension, saturating conversions,
multiple values and reference types, which covers what clang and rustc emit by
default for wasm32. SIMD, threads, exceptions, tail calls, garbage collection,
64-bit or multiple memories, and any import but the host's are refused by name.

*voxkiosk bench mods --mod* _PATH_ [_WORLD_] times what a mod adds to meshing.

# OTHER LANGUAGES

The ABI is one export, *vox_mod_entry*, and one host function, described at the
top of the header. This Rust mod hides the leaves; build it with
*rustc -O --target wasm32-unknown-unknown --crate-type cdylib bare.rs*.

```
#[link(wasm_import_module = "vox")]
unsafe extern "C" {
	fn host(op: u32, argument: u32, input: *const u8, size: usize,
		out: *mut u8, room: usize) -> i32;
}

fn send<T: ?Sized>(op: u32, value: &T) -> i32 {
	let input = (value as *const T).cast();
	unsafe { host(op, 0, input, size_of_val(value), std::ptr::null_mut(), 0) }
}

#[unsafe(no_mangle)]
extern "C" fn vox_mod_entry(_call: u32, hook: u32, _input: u32) -> i32 {
	if hook == 0 {
		// VOX_OP_DESCRIBE: size, ABI version, the setup hook, and the id
		let mut manifest = [0; 77];
		let id = u32::from_le_bytes(*b"bare");
		manifest[..6].copy_from_slice(&[308, 1, 1 << 1, 0, 0, id]);
		send(0, &manifest);
	} else {
		// VOX_OP_STATE_SET, and VOX_OP_RECIPE with VOX_HIDE
		let mut recipe = [0; 36];
		recipe[0] = send(9, "*_leaves");
		send(19, &recipe);
	}
	0
}
```

# SEE ALSO

*voxkiosk*(1), *voxkiosk*(5), _voxkiosk/mod.h_
