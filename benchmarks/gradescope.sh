#!/usr/bin/env bash
# Runs a Gradescope zip's own setup.sh and run_autograder, as root, in a private mount namespace
# over a throwaway copy of this Debian or Ubuntu system. Landlock is switched off, so that only
# seccomp and a change of user are to be had.
#
#     benchmarks/gradescope.sh ZIP SUBMISSION_FILE...
set -euo pipefail
if [ -z "${INSIDE:-}" ]; then
    work=$(mktemp -d)
    trap 'rmdir "$work"' EXIT
    INSIDE=$work unshare --mount --pid --fork bash "$0" "$@"
    exit
fi

mount -t tmpfs none "$INSIDE"
mkdir "$INSIDE"/{upper,work,root}
root=$INSIDE/root
mount -t overlay none -o "lowerdir=/,upperdir=$INSIDE/upper,workdir=$INSIDE/work" "$root"
mount -t proc none "$root/proc"
mount --rbind /dev "$root/dev"
mount -t tmpfs none "$root/dev/shm"
cp --remove-destination /etc/{resolv.conf,hosts} "$root/etc/"
mkdir -p "$root"/autograder/{source,results}
python3 -m zipfile -e "$1" "$root/autograder/source"
install "$root/autograder/source/run_autograder" "$root/autograder/"
chroot "$root" bash /autograder/source/setup.sh 2>&1 | tail -n 3

no_landlock='import os, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(38), 444)
f.load(); os.execv("/autograder/run_autograder", ["run_autograder"])'
summary='import json; r = json.load(open("/autograder/results/results.json"))
print("score", r["score"], r["extra_data"], "seconds", r.get("execution_time"))'
for file in "${@:2}"; do
    rm -rf "$root/autograder/submission"
    install -D -t "$root/autograder/submission" "$file"
    echo "$file"
    chroot "$root" /autograder/venv/bin/python -c "$no_landlock" | sed -n 1p
    chroot "$root" /autograder/venv/bin/python -c "$summary"
done
