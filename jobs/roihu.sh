#!/bin/bash
# CSC's Roihu, with four GH200 in a node. Not tried there.
# The GPU nodes have Arm processors, so build on one that has too.
# Beyond 15 minutes, give sbatch --partition=gpumedium --time=12:00:00
# For several nodes: --partition=gpularge --nodes=4 (it asks for a scaling report)
#
# Load:    module load gcc/14.3.0 cuda/12.9.1 openmpi/5.0.10 hdf5
# Build:   cmake --preset nvidia -DMINIAPP_GPU_ARCH=90
#          cmake --build --preset nvidia -j
# Submit:  sbatch --account=PROJECT THIS_FILE INPUT.ini [key=value ...]
#
# HDF5 must be the parallel one. Submit with the modules loaded. Options of sbatch
# override those below. This file is the output of `miniapp-lab script roihu`.

#SBATCH --job-name=miniapp
#SBATCH --time=15
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:gh200:4
#SBATCH --cpus-per-task=72
#SBATCH --export=ALL
#SBATCH --partition=gputest

export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
srun --wait=120 "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
