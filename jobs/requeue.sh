#!/bin/bash
# A run that outlives its time limit. Tried on a one-node Slurm with the CPU build only.
#
# Build as for your site, and give its options to sbatch, where they override those below:
#   sbatch --account=PROJECT --partition=gpu --gres=gpu:v100:4 jobs/requeue.sh INPUT.ini [key=value ...]
#
# Five minutes before the limit the ranks get SIGUSR1. On that, on `scancel --signal=TERM`, or at
# run.max_walltime, they write a checkpoint and exit with 75, and the job goes back into the queue.
# A plain `scancel` ends it for good.
#
# The run warns if a checkpoint takes longer than that notice. To give it 20 minutes:
#   SBATCH_SIGNAL=USR1@1200 sbatch ... jobs/requeue.sh INPUT.ini

#SBATCH --job-name=miniapp
#SBATCH --time=12:00:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

echo "Part $((${SLURM_RESTART_COUNT:-0} + 1)) of job $SLURM_JOB_ID"

# A job cannot ask Slurm for its --signal, but it inherits the variable that overrides it.
signal=${SBATCH_SIGNAL:-USR1@300} notice=60
[[ $signal != *@* ]] || notice=${signal#*@}

# The hourly checkpoint is for what gives no warning, such as a node that fails. --wait ends a rank
# that is frozen, once the others have given up on it.
srun --kill-on-bad-exit=0 --wait=120 "${MINIAPP_EXE:-build/nvidia/miniapp}" "$1" \
    checkpoint.every_seconds=3600 checkpoint.notice_seconds="$notice" "${@:2}" --restart auto
status=$?

if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
