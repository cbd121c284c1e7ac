#!/bin/sh
# Runs in the VM: obeys the lines that tests/support/vm.c sends, which call these functions.
# shellcheck disable=SC2317

# The words that go before the program, to run it as somebody else.
as_user=

# Compiling shaders is most of a start under emulation, so the VMs hand their caches on.
export MESA_SHADER_CACHE_DIR=/tmp/shaders
mkdir /tmp/shaders
for archive in "$BUILD"/tests/vm/*.out/shaders.tar; do
	[ ! -f "$archive" ] || tar -xf "$archive" -C /tmp/shaders
done

voxkiosk() {
	$as_user "$BUILD/voxkiosk" "$@"
}

# start NAME ARGUMENTS: its messages go to /out/NAME.log, which ends with its exit status.
start() {
	log=/out/$1.log
	shift
	: >"$log"
	rm -f /tmp/pid
	(
		$as_user "$BUILD/voxkiosk" run --verbose --socket /tmp/control "$@" &
		echo $! >/tmp/pid
		wait $!
		status=$?
		# After a segmentation fault, the kernel says in which thread and library.
		[ "$status" -ne 139 ] || dmesg | tail -n 5
		tar -cf /out/shaders.part -C /tmp/shaders . && mv /out/shaders.part /out/shaders.tar
		echo "exit status $status"
	) >>"$log" 2>&1 &
	until [ -s /tmp/pid ]; do usleep 10000; done
	read -r pid </tmp/pid
}

ctl() {
	voxkiosk ctl --socket /tmp/control "$@"
}

# count_waits N: traces it for N atomic commits or more; prints those, and its calls that can wait.
count_waits() {
	tracing=/sys/kernel/debug/tracing
	event=$tracing/events/raw_syscalls/sys_enter
	echo "common_pid == $pid" >"$event/filter"
	echo 1 >"$event/enable"
	atomic='NR 16 ([0-9a-f]*, c03864bc,'
	until [ "$(grep -c "$atomic" "$tracing/trace")" -ge "$1" ]; do sleep 1; done
	echo 0 >"$event/enable"
	grep -c "$atomic" "$tracing/trace"
	# io_uring_enter, poll and ppoll.
	grep -cE 'NR (426|7|271) ' "$tracing/trace"
}

# Its heap in KiB, descriptors and threads, the card's framebuffers, and its maps of the card.
usage_of_program() {
	awk '/^RssAnon/ { print $2 }' "/proc/$pid/status"
	find "/proc/$pid/fd" -mindepth 1 | wc -l
	awk '/^Threads/ { print $2 }' "/proc/$pid/status"
	grep -c '^framebuffer' /sys/kernel/debug/dri/0/framebuffer
	grep -c /dev/dri "/proc/$pid/maps" || true
}

# From here on the program runs as nobody, with seatd to open its devices.
use_seatd() {
	seatd -g video >/out/seatd.log 2>&1 &
	until [ -S /run/seatd.sock ]; do usleep 10000; done
	# The fixtures and the build may lie where only root can reach them.
	chmod 755 /root
	mkdir -p /tmp/nobody
	cp "$BUILD/voxkiosk" /tmp/nobody
	chown -R nobody /tmp/nobody /tmp/shaders
	BUILD=/tmp/nobody
	as_user="setpriv --reuid nobody --regid nogroup --groups video env -C / HOME=/tmp/nobody"
}

add_touch_screen() {
	mkfifo /tmp/touches
	"$BUILD/tests/vm/touch_screen" </tmp/touches &
	exec 5>/tmp/touches
	until grep -qs ID_INPUT_TOUCHSCREEN /run/udev/data/c13*; do usleep 10000; done
}

touch_screen() {
	printf '%s\n' "$@" >&5
}

# until_status CONNECTOR_NUMBER connected|disconnected
until_status() {
	status=$(echo /sys/class/drm/card?-Virtual-"$1"/status)
	until echo detect >"$status" && grep -qx "$2" "$status"; do usleep 10000; done
}

# gpu_driver unbind|bind
gpu_driver() {
	driver=/sys/bus/virtio/drivers/virtio_gpu
	[ "$1" = bind ] || gpu=$(basename "$driver"/virtio*)
	echo "$gpu" >"$driver/$1"
}

port=$(dirname "$(grep -lx shell /sys/class/virtio-ports/*/name)")
exec 3<>"/dev/${port##*/}" >&3 2>&3
echo vm-status=0
command=
while IFS= read -r line <&3; do
	command="$command$line
"
	case $line in
	*vm-status=*)
		eval "$command"
		command=
		;;
	esac
done
