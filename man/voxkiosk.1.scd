voxkiosk(1)

# NAME

voxkiosk - show a Minecraft Java world on a screen, with no desktop underneath

# SYNOPSIS

*voxkiosk* [*run*] [_WORLD_] [_OPTION_]...++
*voxkiosk shot* [_WORLD_] *-o* _FILE_ [_OPTION_]...++
*voxkiosk record* [_WORLD_] *-o* _OUT_ [_OPTION_]...++
*voxkiosk info* _WORLD_ [_OPTION_]...++
*voxkiosk outputs* [_OPTION_]...++
*voxkiosk bench* _STAGE_ [_WORLD_] [_OPTION_]...++
*voxkiosk ctl* _COMMAND_ [_OPTION_]...

# DESCRIPTION

voxkiosk draws a world straight from its region files, on a display through
KMS or into picture files. It never writes to the world and never locks it.

_WORLD_ is a save, its level.dat, a server's folder or a region folder. Without
it, a generated demo world is shown. Results go to stdout and messages to
stderr.

# COMMANDS

*run*
	Shows the world on every connected output and follows what a server saves.
	The camera follows *--tour*, stands at *--camera*, or else flies over the
	world by itself. A loading screen is shown first; *view complete* is logged
	when the whole view is first on the screen.

	A changed config file, tour, pack or mod is taken up within a few seconds.
	One that cannot be read leaves the old state; a mod that does not load is
	left out.

	With *--kiosk* or *--config*, or when permission is denied on a display, a
	world that does not open is reported on the screen and tried again when its
	files change, and at least once an hour. Otherwise, and with *--frames*,
	*run* exits.

*shot*
	Draws one complete frame into a PNG, without a display. The same input and
	driver give the same bytes. With *--tour* it is the tour's first frame.

*record*
	Draws one round of the tour, or 20 seconds without one, at a fixed step.
	Each frame waits for all of its terrain. _OUT_ is a folder for 000000.png,
	000001.png and so on, or *-* for Y4M on stdout: 4:2:0 of limited range, by
	BT.709 from 1280 pixels wide or above 576 high, and by BT.601 below.

*info*
	Lists the dimensions, their chunks, and what cannot be drawn.

*outputs*
	Lists cards, connectors and modes.

*bench*
	Times one stage; see BENCHMARKS.

*ctl*
	Talks to a running instance; see CONTROL.

# OPTIONS

Both *--key* _value_ and *--key*=_value_ work. A switch also takes *=yes* or
*=no*. *voxkiosk* _COMMAND_ *--help* lists the options of one command.

## World

*--world* _PATH_
	The same as _WORLD_.

*--dimension* _ID_
	Such as minecraft:the_nether, or just nether or end. The default is the
	first that has chunks.

*--pack* _PATH_
	A client jar, a zip or a folder. Repeatable; later ones go on top. Without
	a client jar, one is looked for in the launchers' folders, unless
	*builtin* is given.

*--mod* _PATH_
	A .so or .wasm mod; see *voxkiosk-mod*(7). Repeatable.

*--mod-set* _MOD.KEY=VALUE_
	A setting for a mod. Repeatable.

## View

*--camera* _X,Y,Z,YAW,PITCH_
	The eye. Yaw 0 looks south and 90 west; pitch 90 looks down. Up to four
	cameras split the picture. A tour takes the place of the first.

*--split* _N_
	Shows _N_ views, up to four, on each output. Views without a camera of
	their own look evenly around from the first one's eye.

*--fov* _DEG_
	The vertical field of view, from 1 to 170. The default is 70.

*--distance* _N_
	The radius of full detail, up to 96 chunks. The default is 12, but *run*
	adapts it, from 6 to 32, to hold the refresh rate within *--memory*.

*--far* _N_
	The radius of simplified terrain, up to 1024 chunks. The default is 0,
	none; where *run* adapts the distance it adapts this too, up to 128.

*--time* _TICKS_
	Fixes the time of day: ticks, HH:MM, or sunrise, day, noon, sunset, night
	or midnight. In *run* and *shot* it also stops textures and clouds. The
	default is a day that begins at noon, or in the demo in the morning.

*--day-length* _SECONDS_
	Of a day and a night. The default is the game's 1200; 0 keeps the time of
	day and leaves animation running.

*--tour* _FILE_
	A tour to follow; see *voxkiosk*(5).

*--size* _WxH_
	Of the picture, where there is no display. The default is 1920x1080.

*--color* _MODE_
	*sdr*, the default; *float*, which draws in 16-bit floats and tone-maps; or
	*hdr*, which scans out 10-bit PQ where connector and monitor allow, and
	otherwise says why not and stays SDR. PNGs of HDR frames have 16 bits and
	are marked as BT.2020 PQ. HDR scanout has not run on real hardware.

*--workers* _N_
	Worker threads, up to 64. The default is one for each allowed CPU; *run*
	leaves one CPU to the display, and so does any command with more than 8.

*--without* _LIST_
	Skips stages, for comparison: *merge*, *connectivity*, *occlusion*,
	*entity-culling*, *io-uring*.

## Display

*--device* _PATH_
	The graphics card. Names under /dev/dri/by-path stay the same between boots.

*--output* _NAMES_
	The connectors to light, with commas between. The default is all.

*--mode* _WxH_[@_HZ_]
	The default is the current mode, or else the preferred one.

*--rotate* _DEG_
	0, 90, 180 or 270, clockwise. The default, *auto*, is how the panel says
	that it is mounted.

*--headless*
	Runs without a display, at *--size* and *--fps*, for testing.

*--kiosk*
	Locks the keys that quit, switch VT or write files, and keeps visitors
	within *--bounds*. Signals and *ctl* still work.

*--bounds* _BLOCKS_
	How far a kiosk's visitor may go from where the tour was. The default is
	256.

*--idle* _SECONDS_
	How long after the last input, or *ctl goto*, the tour resumes. The default
	is 60; 0 is never.

*--screen-off* _HH:MM-HH:MM_
	When the screen is off each day, in local time.

*--figures*
	Starts with the figures overlay shown.

*--memory* _MIB_
	The budget of the adaptive distance, for the heap and the meshes. The
	default is half of the machine's or the control group's memory.

*--socket* _PATH_
	The control socket, or *none*; see CONTROL.

## Results

*-o*, *--out* _PATH_
	Where the pictures go. *-* is stdout.

*--stats* _FILE_
	For *shot*: also writes *faces*, *quads*, *quads_drawn*, *mesh_bytes*,
	*entities_drawn* and *entities_culled* as JSON.

*--frames* _N_
	Stops after _N_ frames of the complete view.

*--fps* _N_
	Frames a second of a recording and of *--headless*. The
	default is 60.

*--height* _BLOCKS_
	For *bench frame*: of the camera above the ground. The default is 25, or
	where *--camera* has it.

*--speed* _BLOCKS_
	For *bench frame*: flies straight ahead in real time, this far each second.

*--blocks*
	For *info*: counts the blocks.

*--at* _X,Y,Z_
	For *info*: describes one block. Repeatable.

*--json*
	Prints the result as JSON.

## General

*--config* _FILE_
	Reads options from a file; see *voxkiosk*(5). None is read by default.

*-v*, *--verbose*
	Says more.

*-q*, *--quiet*
	Logs only warnings and errors.

*-h*, *--help*
	Lists the commands and options.

*--version*
	Prints the version.

# KEYS

Keys are named by their place on a US keyboard. Moving takes the camera from
the tour.

|[ W, A, S, D
:< Fly
|  Space, Shift
:  Up, down
|  Mouse, arrows
:  Look around
|  Ctrl, wheel
:  Sprint; change the speed
|  One finger
:  Orbit
|  Two fingers
:  Pan and pinch
|  Enter
:  Back to the tour
|  F1, H
:  Help
|  F2
:  Save voxkiosk-DATE-TIME.png in the current folder
|  F3
:  Position, frame graph and queues
|  F4
:  Add this view to the *--tour* file, or else to voxkiosk.tour
|  Esc, Ctrl+C
:  Quit

# CONTROL

*run* listens on a unix socket that only its user and group can open. The
default is voxkiosk.sock in $XDG_RUNTIME_DIR, /run/voxkiosk or
/tmp/voxkiosk-_UID_: the first that the user owns. *ctl* takes the first that
has one. Its commands are:

*status*
	Prints the state, the camera, flips, queues and memory as JSON.

*goto* _X,Y,Z_[,_YAW,PITCH_]
	Moves the camera, and holds it there as a visitor would.

*tour* [_FILE_]
	Starts the tour again, or another. *ctl* reads the file, so the running
	instance needs no access to it.

*time* _TICKS_
	Fixes the time of day as *--time* does. *auto* lets it go.

*dimension* _ID_
	Flies over that dimension until the next *tour*.

*reload* [*config* | *tour* | *packs* | *mods*]
	Reads that again, or all four, and fails if any cannot be read.

*screenshot* [*-o* _FILE_]
	Returns the next frame as a PNG, which *ctl* writes.

*set-block* _X,Y,Z_ _STATE_
	Changes a block in memory, until its chunk is unloaded or saved again.

*quit*
	Ends the instance.

On the socket, a caller writes one such line and shuts down its side. The
answer is a line of JSON, with *error* if it failed; a screenshot's bytes
follow it. The limits are 4096 bytes a line, 4 MiB a tour, 16 callers at a time,
1000 requests a second and 5 seconds of silence.

# BENCHMARKS

*decode*, *mesh*
	One thread, over the square of columns within *--distance* of the camera.

*load*
	From the start of the process until the first complete frame is finished.

*frame*
	Once around a circle of 24 blocks' radius, with each frame finished on the
	GPU and streaming left out of the times. With *--speed*, frames follow
	each other at once, their times include the streaming, and *holes*
	sums over the frames the columns not yet shown within 16 chunks, or half of
	*--distance* if that is less. *--verbose* logs each frame's time.

*entities*
	Sightline tests of mob-sized boxes.

*mods*
	What the terrain hooks of each *--mod* add to meshing, on one thread.

*display*
	15 seconds of the tour on a display, with missed flips counted from the
	kernel's timestamps.

*all*
	All but *mods* and *display*, with *frame* at distance 32 at three heights,
	without merging and occlusion, while streaming and with far terrain.

# SIGNALS

SIGINT and SIGTERM end *run* and restore the console. SIGHUP is the same as
*ctl reload*, unless the terminal has hung up.

# ENVIRONMENT

*XDG_RUNTIME_DIR*
	The first place for the control socket.

*NOTIFY_SOCKET*, *WATCHDOG_USEC*
	Set by systemd, for readiness and the watchdog.

*VOXKIOSK_OCCLUSION*
	1 culls hidden terrain by depth, and 0 does not. Unset, that is done on
	every renderer but a software one.

*VOXKIOSK_SPLATS*
	With occlusion, 1 draws small quads in compute shaders, and 0 does not. Unset,
	that is done only on GPUs whose rasteriser is known to be slow.

*TZ*
	The time zone of *--screen-off*.

# EXIT STATUS

0 is success, 1 a failure, with a line that names its cause, and 2 a usage
error. A mistake in a config or tour file is a failure.

# EXAMPLES

Show a save on this console:

	voxkiosk ~/.minecraft/saves/Castle

Take a picture at sunset:

	voxkiosk shot /srv/world --camera 0,120,0,45,30 --time sunset -o castle.png

Make a video:

	voxkiosk record /srv/world --tour castle.tour -o - | ffmpeg -i - castle.mp4

# SEE ALSO

*voxkiosk*(5), *voxkiosk-mod*(7)

This is not an official Minecraft product. It is not approved by or associated
with Mojang or Microsoft.
