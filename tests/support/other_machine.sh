#!/bin/sh
# Usage, as root: other_machine.sh HOME FOLDER... -- COMMAND...
# Runs the command under nobody's uid, as a user who exists for this command alone, and can reach the folders.
set -eu
home=$1
shift
stage=$home/.stage
mkdir -p "$stage"
mount -t tmpfs tmpfs "$stage"
printf 'root:x:0:0::/:/bin/sh\nguest:x:65534:65534::%s:/bin/sh\n' "$home" >"$stage/passwd"
mount --bind "$stage/passwd" /etc/passwd
# Where there is a group "tty", sshd gives each terminal to it, which an ordinary user cannot do.
printf 'root:x:0:\nguest:x:65534:\n' >"$stage/group"
mount --bind "$stage/group" /etc/group

# A folder may lie in root's home. What closes the way is covered, and the folder alone put back.
for folder; do
    [ "$folder" != -- ] || break
    mkdir -p "$stage/$folder"
    mount --bind "$folder" "$stage/$folder"
done
while [ "$1" != -- ]; do
    above=$1
    while above=$(dirname "$above") && [ "$above" != / ]; do
        [ -n "$(find "$above" -maxdepth 0 -perm -001)" ] || mount -t tmpfs -o mode=755 tmpfs "$above"
    done
    [ -d "$1" ] || { mkdir -p "$1" && mount --bind "$stage/$1" "$1"; }
    shift
done
shift
umount -l "$stage"
exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
