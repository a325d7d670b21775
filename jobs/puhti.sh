#!/bin/bash
# A V100 machine in the style of CSC's Puhti. Not tried there.
# Beyond 15 minutes, give sbatch --partition=gpu --time=12:00:00
# On a course: --partition=gpu --reservation=NAME
# For three GPUs: --ntasks-per-node=3 --gres=gpu:v100:3
#
# Load:    module load gcc/11.3.0 cuda/11.7.0 openmpi hdf5
# Build:   cmake --preset nvidia -DMINIAPP_GPU_ARCH=70
#          cmake --build --preset nvidia -j
# Submit:  sbatch --account=PROJECT THIS_FILE INPUT.ini [key=value ...]
#
# HDF5 must be the parallel one. Submit with the modules loaded. Options of sbatch
# override those below. This file is the output of `miniapp-lab script puhti`.

#SBATCH --job-name=miniapp
#SBATCH --time=15
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:v100:4
#SBATCH --cpus-per-task=10
#SBATCH --export=ALL
#SBATCH --partition=gputest

export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
srun --wait=120 "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
