#!/usr/bin/env bash
# Usage: pair.sh DELAY FRAME PROGRAM [ARGUMENT...]
# Two bots play over a lossy loopback, the second DELAY seconds late. Both have to be seated at FRAME,
# agree on it, and have rolled back. They leave cabinet-N.tsr and cabinet-N.log in this directory.
set -euo pipefail
delay=$1 frame=$2
shift 2

# An address of its own, so that it meets no other test.
host=127.$(($$ >> 16 | 128)).$(($$ >> 8 & 255)).$(($$ & 255))
play() {
    local number=$1
    shift
    timeout 60 "$@" --bot --until "$frame" --lag 40 --loss 5 --record "cabinet-$number.tsr" \
        "$number" "$host:47110" "$host:47111" >"cabinet-$number.log"
}

status=0
play 0 "$@" &
first=$!
sleep "$delay"
play 1 "$@" || status=1
wait "$first" || status=1
grep '' cabinet-[01].log

agreed=$(grep "^frame $frame seats 3 " cabinet-0.log)
grep -qxF "$agreed" cabinet-1.log
grep -q '^rollbacks [1-9]' cabinet-0.log
grep -q '^rollbacks [1-9]' cabinet-1.log
exit "$status"
