"""Small runs of odd sizes, which between them launch every kernel."""

from . import heat_cases, md_cases, sph_cases
from .case import Case

CASES = {
    **heat_cases.CASES,
    **md_cases.CASES,
    **sph_cases.CASES,
    "pipeline": Case("pipeline pipeline.cells=531x67 pipeline.edges=random run.steps=2", ranks=2),
    "sgemm, small tiles": Case("sgemm sgemm.size=131 run.steps=2", processors=9),
    "sgemm, large tiles": Case("sgemm sgemm.size=131 run.steps=2"),
    "plain sgemm": Case("sgemm sgemm.size=37 run.steps=2 run.kernels=plain"),
}
