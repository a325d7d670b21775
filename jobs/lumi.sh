#!/bin/bash
# Whole nodes of LUMI-G, where each half of an MI250X is a GPU. Not tried there.
#
# Build:   module load LUMI/25.03 partition/G rocm/6.3.4 cray-hdf5-parallel
#          CC=cc cmake --preset amd -DMINIAPP_GPU_ARCH=gfx90a && cmake --build --preset amd -j
# Submit:  sbatch --account=PROJECT jobs/lumi.sh INPUT.ini [key=value ...]
#
# Submit with those modules loaded. Options of sbatch override those below, as in --nodes=16.

#SBATCH --job-name=miniapp
#SBATCH --partition=standard-g
#SBATCH --time=00:15:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --export=ALL

# GPU-aware MPI. It needs the library that partition/G makes Cray's cc link, and aborts without.
export MPICH_GPU_SUPPORT_ENABLED=1

# Each rank gets a core beside its GPU.
srun --cpu-bind=map_cpu:49,57,17,25,1,9,33,41 "${MINIAPP_EXE:-build/amd/miniapp}" "$@"
