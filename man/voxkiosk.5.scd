voxkiosk(5)

# NAME

voxkiosk - the config file and tour files

# SYNTAX

Both are UTF-8 text with one *key = value* to a line. Indentation, empty lines
and the case of keys do not matter, and any system's line endings work.

A line that begins with *#* or *;* is a comment. So is the rest of a line from
a *#* or *;* after a space, except in a path or a caption, where it is part of
the value. To put a comment after one of those, put the value in quotes.

Numbers have a decimal point, not a comma. *version = 1* names this format; it
may be left out.

An error names the file and the line. A file has at most 4 MiB, and a line 4096
bytes.

# CONFIG FILE

*--config* reads one; the service's is /etc/voxkiosk/voxkiosk.conf. The keys are
the long options of *voxkiosk*(1) without their dashes, other than *config*,
*help* and *version*. Switches take *yes* or *no*.

```
version = 1
world = /srv/minecraft/world
pack = client.jar
tour = main.tour
kiosk = yes
screen-off = 22:00-07:00
mod = cutaway.wasm

[mod.cutaway]
height = 60
```

- Relative paths start from the file's folder, and *~/* from the home folder.
- *pack*, *mod*, *mod-set*, *camera*, *without* and *at* may be repeated. Any
  other key that is given twice is an error.
- The command line wins. A repeatable option there replaces the file's list;
  *--mod-set* adds to it.
- Keys that a command has no use for are checked and then ignored, so *shot*
  and *ctl* can share the service's file.
- A section *[mod.*_ID_*]* holds settings of that mod. Sections come last.

*run* takes up a changed file by itself. Only *workers*, *without* and *socket*
need a restart. After an error, or if the new world or packs do not open, the
old settings stay.

# TOUR FILE

A tour is a list of waypoints. The camera passes through each along a smooth
curve, which stays within the box between two neighbours, and after the last
goes on to the first. The F4 key adds the present view as a waypoint.

```
version = 1

waypoint = 12.5, 96, -40, 30, 20
	caption = The harbour
	time = sunrise
	hold = 3
	travel = 12

waypoint = 80, 110, 25, 120, 35
	time = noon

waypoint = 8, 70, 8, 0, 10
	dimension = nether
	caption = The portal hall
	hold = 6
```

*waypoint* = _X, Y, Z, YAW, PITCH_
	Begins a waypoint, as *--camera* gives one. The camera turns the short way
	round. The keys below belong to the waypoint above them. A tour has at most
	65536.

*hold* = _SECONDS_
	How long the camera rests here, up to 86400. The default is 0, or 5 between
	two cuts.

*travel* = _SECONDS_
	How long the way to the next waypoint takes, up to 86400; 0 is a cut. The
	default goes at 8 blocks and 20 degrees a second at most, and takes at least
	2 seconds. Give the last waypoint 0 for a recording that does not return.

*time* = _TIME_
	The time of day on arriving, as *--time* takes it. The day runs evenly
	forwards to the next waypoint that has a time, unless there is a cut on the
	way. *--time* overrides it.

*fov* = _DEGREES_
	The vertical field of view, here and from here on.

*dimension* = _ID_
	The dimension, here and from here on. A change of dimension is a cut.

*caption* = _TEXT_
	Shown from here until the next waypoint. *\\n* starts a new line. At most
	1024 bytes.

# SEE ALSO

*voxkiosk*(1), *voxkiosk-mod*(7)
