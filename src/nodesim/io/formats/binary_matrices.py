"""Arrays and matrices that NumPy, SciPy and MATLAB save. Nothing is unpickled."""

import io
from functools import partial
from typing import Any

import numpy as np

from nodesim.errors import InputError, quoted
from nodesim.forking import in_new_process
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File, refuse_bomb, unpacking
from nodesim.io.matrices import from_sparse
from nodesim.io.objects import read_object
from nodesim.io.table.names import find_column


def arrays_in(file: File) -> dict[str, Any]:
    """The arrays of an .npy or .npz file, by name."""
    refuse_bomb(sum(file.members.values()), file.path.stat().st_size)
    with unpacking("the NumPy file"), file.path.open("rb") as raw:
        try:
            held = np.load(raw if file.members else io.BytesIO(file.content()), allow_pickle=False)
            return {name: held[name] for name in held.files} if file.members else {"array": held}
        except MemoryError as error:
            raise ValueError("it declares an array that is too large") from error
        except ValueError as error:
            if "pickle" not in str(error):
                raise
            raise InputError("it holds Python objects, which are unsafe; save numbers") from error


def read_numpy(file: File, options: Options) -> Edges:
    arrays = arrays_in(file)
    if not {"format", "shape", "data"} <= arrays.keys():
        return _edges("NumPy", _chosen(arrays, options), file, options, first=0)
    from scipy.sparse import load_npz

    with unpacking("the SciPy matrix"):
        return _edges("SciPy matrix", _checked(load_npz(file.path)), file, options, first=0)


def read_matlab(file: File, options: Options) -> Edges:
    # SciPy's parser is compiled, and a damaged file can crash it.
    arrays = in_new_process(partial(_variables, file.content()), "the MATLAB file")
    return _edges("MATLAB", _chosen(arrays, options), file, options, first=1)


def _variables(content: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("this is a MATLAB 7.3 file; save it again with -v7")
    with unpacking("the MATLAB file"):
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
        for name, value in list(variables.items()):
            if isinstance(value, dict):  # such as SuiteSparse's Problem.A
                variables |= {f"{name}.{field}": inner for field, inner in value.items()}
        return {name: _checked(it) for name, it in variables.items() if hasattr(it, "shape")}


def _checked(matrix: Any) -> Any:
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix


def _chosen(arrays: dict[str, Any], options: Options) -> Any:
    """The only square matrix, or else the only table of numbers or text."""
    names = [name for name, it in arrays.items() if np.ndim(it) == 2 and it.dtype.kind != "O"]
    if not names:
        raise InputError("it holds no matrix and no array of edges")
    if options.sheet is not None:
        return arrays[names[find_column(options.sheet, names, len(names), "matrix")]]
    names = [name for name in names if len(set(arrays[name].shape)) == 1] or names
    if len(names) > 1:
        listed = ", ".join(f"{quoted(name)} {arrays[name].shape}" for name in names[:10])
        raise InputError(f"it holds several matrices, {listed}; name one with sheet=")
    return arrays[names[0]]


def _edges(format: str, array: Any, file: File, options: Options, first: int) -> Edges:
    from scipy.sparse import coo_array

    if isinstance(array, np.ndarray) and options.format != "matrix":
        rows, columns = array.shape
        if array.dtype.kind not in "biuf" or (rows != columns and (rows == 2 or columns <= 3)):
            return read_object(array, options)
        if rows == 2 or (rows != columns and np.count_nonzero(array) > 0.7 * array.size):
            raise InputError(
                f"an array of the shape {array.shape} may be edges or a matrix; say "
                'format="matrix", or save its edges as N×2 or N×3'
            )
    with unpacking("the matrix"):
        entries = coo_array(array.astype(float) if array.dtype == np.float16 else array)
    edges = from_sparse(entries, options, file.path.stat().st_size, first)
    edges.format = format
    return edges
