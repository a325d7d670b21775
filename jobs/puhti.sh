#!/bin/bash
# A V100 machine in the style of CSC's Puhti. Not tried there.
#
# Build:   module load gcc/11.3.0 cuda/11.7.0 openmpi hdf5      # the parallel HDF5
#          cmake --preset nvidia -DMINIAPP_GPU_ARCH=70 && cmake --build --preset nvidia -j
# Submit:  sbatch --account=PROJECT jobs/puhti.sh INPUT.ini [key=value ...]
#
# Submit with those modules loaded. Options of sbatch override those below:
#   beyond 15 minutes   --partition=gpu --time=12:00:00
#   on a course         --partition=gpu --reservation=NAME
#   three GPUs          --ntasks-per-node=3 --gres=gpu:v100:3

#SBATCH --job-name=miniapp
#SBATCH --partition=gputest
#SBATCH --time=00:15:00
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=10
#SBATCH --gres=gpu:v100:4
#SBATCH --export=ALL

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" "${MINIAPP_EXE:-build/nvidia/miniapp}" "$@"
