"""read_with_vtk.py INDEX.xdmf OUT.npz: what ParaView's XDMF reader makes of the last snapshot."""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

reader = vtkXdmfReader()
reader.SetFileName(sys.argv[1])
reader.UpdateInformation()
times = reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS())
reader.UpdateTimeStep(times[-1])
mesh = reader.GetOutputDataObject(0)
if mesh.GetCellData().GetNumberOfArrays():
    centres = vtkCellCenters()
    centres.SetInputData(mesh)
    centres.Update()
    mesh = centres.GetOutput()

data = mesh.GetPointData()
arrays = {
    data.GetArrayName(i): vtk_to_numpy(data.GetArray(i)) for i in range(data.GetNumberOfArrays())
}
np.savez(sys.argv[2], times=times, points=vtk_to_numpy(mesh.GetPoints().GetData()), **arrays)
