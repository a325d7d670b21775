#!/bin/bash
# CSC's Roihu, with four GH200 in a node. Not tried there.
#
# Build:   module load gcc/14.3.0 cuda/12.9.1 openmpi/5.0.10 hdf5      # the parallel HDF5
#          cmake --preset nvidia -DMINIAPP_GPU_ARCH=90 && cmake --build --preset nvidia -j
# Submit:  sbatch --account=PROJECT jobs/roihu.sh INPUT.ini [key=value ...]
#
# The GPU nodes have Arm processors, so build on one that has too. Submit with those modules loaded.
# Options of sbatch override those below:
#   beyond 15 minutes   --partition=gpumedium --time=12:00:00
#   and several nodes   --partition=gpularge --nodes=4      (it asks for a scaling report)

#SBATCH --job-name=miniapp
#SBATCH --partition=gputest
#SBATCH --time=00:15:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=72
#SBATCH --gres=gpu:gh200:4
#SBATCH --export=ALL

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
