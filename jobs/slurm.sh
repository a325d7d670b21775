#!/bin/bash
# Any Slurm cluster with four GPUs in a node. Tried on a one-node Slurm with the CPU build only.
#
# Build:   module load gcc cuda openmpi hdf5      # the names vary; HDF5 must be the parallel one
#          cmake --preset nvidia && cmake --build --preset nvidia -j
# Submit:  sbatch [--account=PROJECT --partition=NAME] jobs/slurm.sh INPUT.ini [key=value ...]
#
# Options of sbatch override those below. For three GPUs: --ntasks-per-node=3 --gres=gpu:3

#SBATCH --job-name=miniapp
#SBATCH --time=00:15:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4

srun "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
