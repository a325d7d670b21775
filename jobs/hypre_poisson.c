/* The problem of inputs/bench/poisson2d.ini and poisson3d.ini, by hypre's conjugate gradients with
 * PFMG, on one rank. For jobs/cpu_against_hypre.sh.
 *
 *     hypre_poisson DIMS CELLS_ALONG_AN_AXIS */
#include <HYPRE_struct_ls.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct problem {
    long cells;
    HYPRE_StructMatrix matrix;
    HYPRE_StructVector b, x;
};

static HYPRE_StructVector vector_of(HYPRE_StructGrid grid, double value)
{
    HYPRE_StructVector vector;
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vector);
    HYPRE_StructVectorInitialize(vector);
    HYPRE_StructVectorSetConstantValues(vector, value);
    HYPRE_StructVectorAssemble(vector);
    return vector;
}

/* The matrix is stored as a symmetric one: a neighbour along each axis, and then the diagonal. */
static struct problem problem_of(int dims, int side)
{
    struct problem problem = {.cells = (long)side * side * (dims == 3 ? side : 1)};
    int lo[3] = {0}, hi[3] = {side - 1, side - 1, side - 1};
    HYPRE_StructGrid grid;
    HYPRE_StructGridCreate(MPI_COMM_WORLD, dims, &grid);
    HYPRE_StructGridSetExtents(grid, lo, hi);
    HYPRE_StructGridAssemble(grid);
    HYPRE_StructStencil stencil;
    HYPRE_StructStencilCreate(dims, dims + 1, &stencil);
    for (int entry = 0; entry <= dims; entry++) {
        int offset[4] = {0};
        offset[entry] = entry < dims ? -1 : 0;
        HYPRE_StructStencilSetElement(stencil, entry, offset);
    }

    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &problem.matrix);
    HYPRE_StructMatrixSetSymmetric(problem.matrix, 1);
    HYPRE_StructMatrixInitialize(problem.matrix);
    double *values = calloc(problem.cells, sizeof *values);
    if (!values)
        abort();
    long stride = 1;
    for (int entry = 0; entry <= dims; entry++, stride *= side) {
        for (long cell = 0; cell < problem.cells; cell++)
            values[cell] = entry == dims ? 2 * dims : cell / stride % side > 0 ? -1 : 0;
        HYPRE_StructMatrixSetBoxValues(problem.matrix, lo, hi, 1, &entry, values);
    }
    HYPRE_StructMatrixAssemble(problem.matrix);
    free(values);
    problem.b = vector_of(grid, 1);
    problem.x = vector_of(grid, 0);
    return problem;
}

/* Millions of unknowns per second of the processor, without the set-up: the best of three. */
static double rate_of(const struct problem *problem, int coarsening, int smoother)
{
    HYPRE_StructSolver gradients, multigrid;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &multigrid);
    HYPRE_StructPFMGSetMaxIter(multigrid, 1);
    HYPRE_StructPFMGSetTol(multigrid, 0);
    HYPRE_StructPFMGSetZeroGuess(multigrid);
    HYPRE_StructPFMGSetRAPType(multigrid, coarsening);
    HYPRE_StructPFMGSetRelaxType(multigrid, smoother);
    HYPRE_StructPFMGSetSkipRelax(multigrid, 1);
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &gradients);
    HYPRE_StructPCGSetTol(gradients, 1e-6);
    HYPRE_StructPCGSetTwoNorm(gradients, 1);
    HYPRE_StructPCGSetPrecond(gradients, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, multigrid);
    HYPRE_StructPCGSetup(gradients, problem->matrix, problem->b, problem->x);

    double best = 0;
    for (int turn = 0; turn < 3; turn++) {
        HYPRE_StructVectorSetConstantValues(problem->x, 0);
        const clock_t began = clock();
        if (HYPRE_StructPCGSolve(gradients, problem->matrix, problem->b, problem->x) != 0)
            abort();
        const double rate =
            1e-6 * (double)problem->cells * CLOCKS_PER_SEC / (double)(clock() - began);
        best = rate > best ? rate : best;
    }
    HYPRE_StructPCGDestroy(gradients);
    HYPRE_StructPFMGDestroy(multigrid);
    return best;
}

int main(int argc, char **argv)
{
    enum { GALERKIN, NON_GALERKIN };
    enum { JACOBI = 1, RED_BLACK };
    if (argc != 3)
        return 2;
    MPI_Init(&argc, &argv);
    HYPRE_Init();
    const struct problem problem = problem_of(atoi(argv[1]), atoi(argv[2]));
    printf("Galerkin %.2f, ", rate_of(&problem, GALERKIN, JACOBI));
    printf("non-Galerkin %.2f, ", rate_of(&problem, NON_GALERKIN, JACOBI));
    printf("and that red-black %.2f\n", rate_of(&problem, NON_GALERKIN, RED_BLACK));
    MPI_Finalize();
    return 0;
}
