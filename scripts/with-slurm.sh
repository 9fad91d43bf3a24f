#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of one node, this machine, and then stops that. The cluster has its own
# folder, ports and key, so a Slurm that is already set up here is left alone.
set -euo pipefail
PATH=$PATH:/usr/sbin
home=$(mktemp -d)
chmod 755 "$home"
daemons=()

stop() {
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$home"
}

read -r controller_port node_port < <(python3 -c '
import socket
print(*(one.getsockname()[1] for one in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))')

export SLURM_CONF=$home/slurm.conf SHOTLOCK_TEST_SLURM=1
trap stop EXIT
mkdir "$home/state" "$home/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=shotlock
SlurmctldHost=$(hostname --short)(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
SlurmUser=$(id --user --name)
SlurmdUser=$(id --user --name)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname --short) NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=node Default=YES
CONF

# until_it_is WHAT COMMAND...
until_it_is() {
  for _ in {1..150}; do
    "${@:2}" 2>/dev/null && return
    sleep 0.2
  done
  tail "$home"/*.log >&2
  echo "Slurm did not start: $1 never came." >&2
  exit 1
}
is_idle() { [[ $(sinfo --noheader --format=%t) = idle ]]; }

mungekey --create --keyfile="$home/munge.key"
munged --foreground --force --socket="$home/munge.socket" --key-file="$home/munge.key" \
  --pid-file="$home/munge.pid" --seed-file="$home/munge.seed" &>"$home/munge.log" &
daemons+=($!)
until_it_is "munge's socket" test -S "$home/munge.socket"
slurmctld -D &>"$home/slurmctld.log" &
daemons+=($!)
slurmd -D -N node &>"$home/slurmd.log" &
daemons+=($!)
until_it_is "the node" is_idle
"$@"
