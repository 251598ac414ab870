#!/usr/bin/env bash
# Usage: unshare --pid --fork --mount --net --uts --ipc --cgroup boot.sh FOLDER
# Becomes a real systemd, whose root is this machine's under an overlay in memory. Nothing that is
# written there reaches the machine, and it has none of the machine's devices or units.
set -euo pipefail
[ $$ = 1 ] || { echo "run this as process 1 of private namespaces" >&2 && exit 2; }
mount --make-rprivate /
mount -t tmpfs tmpfs "$1"
cd "$1"
mkdir upper work root
mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
cd root

mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
for folder in dev run etc/systemd/system; do mount -t tmpfs -o mode=755 tmpfs $folder; done
mount -t tmpfs tmpfs tmp
for device in null zero full random urandom tty; do cp -a /dev/$device dev/; done
mkdir dev/pts
mount -t devpts -o newinstance,ptmxmode=0666,gid=5,mode=0620 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
rm -rf opt/inkwatch etc/inkwatch var/lib/inkwatch var/log/journal etc/machine-id
# Packages that the installer adds are to start nothing.
printf '#!/bin/sh\nexit 101\n' >usr/sbin/policy-rc.d
chmod +x usr/sbin/policy-rc.d

units=etc/systemd/system
cp lib/systemd/system/systemd-journald.{service,socket} $units
for target in sysinit basic shutdown; do
    printf '[Unit]\nDefaultDependencies=no\n' >$units/$target.target
done
printf '[Unit]\nWants=systemd-journald.service\n' >$units/multi-user.target
# SIOCSIFFLAGS with IFF_UP, for machines without iproute2.
/usr/bin/python3 -c 'import fcntl, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'

mkdir .machine
pivot_root . .machine
umount --lazy /.machine
exec env -i container=inkwatch-check SYSTEMD_UNIT_PATH=/$units \
    /lib/systemd/systemd --unit=multi-user.target
