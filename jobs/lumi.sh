#!/bin/bash
# Whole nodes of LUMI-G, where each half of an MI250X is a GPU. Not tried there.
# Each rank gets a core beside its GPU. GPU-aware MPI needs the library that partition/G makes
# Cray's cc link, and aborts without.
#
# Load:    module load LUMI/25.03 partition/G rocm/6.3.4 cray-hdf5-parallel
# Build:   cmake --preset amd -DCMAKE_C_COMPILER=cc -DMINIAPP_GPU_ARCH=gfx90a
#          cmake --build --preset amd -j
# Submit:  sbatch --account=PROJECT THIS_FILE INPUT.ini [key=value ...]
#
# HDF5 must be the parallel one. Submit with the modules loaded. Options of sbatch
# override those below. This file is the output of `miniapp-lab script lumi`.

#SBATCH --job-name=miniapp
#SBATCH --time=15
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --cpus-per-task=1
#SBATCH --export=ALL
#SBATCH --partition=standard-g

export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
export MPICH_GPU_SUPPORT_ENABLED=1
srun --cpu-bind=map_cpu:49,57,17,25,1,9,33,41 --wait=120 "${MINIAPP_EXE:-build/amd/miniapp}" "$@"
