#!/bin/bash
# Any Slurm cluster with four GPUs in a node. Tried on a one-node Slurm with the CPU build only.
# The names of modules vary. For three GPUs, give sbatch --ntasks-per-node=3 --gres=gpu:3
#
# Load:    module load gcc cuda openmpi hdf5
# Build:   cmake --preset nvidia
#          cmake --build --preset nvidia -j
# Submit:  sbatch --account=PROJECT THIS_FILE INPUT.ini [key=value ...]
#
# HDF5 must be the parallel one. Submit with the modules loaded. Options of sbatch
# override those below. This file is the output of `miniapp-lab script slurm`.

#SBATCH --job-name=miniapp
#SBATCH --time=15
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=1
#SBATCH --export=ALL

export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
srun --wait=120 "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
