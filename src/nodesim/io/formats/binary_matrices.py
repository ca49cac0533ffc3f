"""Arrays and matrices that NumPy, SciPy and MATLAB save. Nothing is unpickled."""

import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import InputError, quoted, unpacking
from nodesim.io.edges import Edges, Options
from nodesim.io.files import File, refuse_bomb
from nodesim.io.matrices import from_sparse, has_many_zeros
from nodesim.io.objects import read_object
from nodesim.io.table.names import end_names, find_column
from nodesim.runtime.forking import in_new_process

USUAL_NAME = re.compile(r"(?i)(problem\.)?(a|adj\w*|net|network|graph|edges|edge_?(index|list))")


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
    from scipy.sparse import csr_array, load_npz

    arrays = arrays_in(file)
    with unpacking("the SciPy matrix"):
        if {"format", "shape", "data"} <= arrays.keys():
            arrays = {"matrix": _checked(load_npz(file.path))}
        for name in [name.removesuffix("indptr") for name in arrays if name.endswith("indptr")]:
            *parts, shape = (arrays[name + it] for it in ("data", "indices", "indptr", "shape"))
            arrays[name[:-1] or "matrix"] = _checked(csr_array(tuple(parts), shape=tuple(shape)))
        columns = [name for name, it in arrays.items() if it.ndim == 1]
        for source, target, _ in end_names(columns)[:1]:
            arrays["edges"] = np.column_stack([arrays[columns[source]], arrays[columns[target]]])
    return _edges("NumPy", _chosen(arrays, options), file, options, first=0)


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
    """The only matrix, or the only one with a usual name."""
    names = [name for name, it in arrays.items() if np.ndim(it) == 2 and it.dtype.kind != "O"]
    if not names:
        raise InputError("it holds no matrix and no array of edges")
    if options.sheet is not None:
        return arrays[names[find_column(options.sheet, names, len(names), "matrix")]]
    names = [name for name in names if USUAL_NAME.fullmatch(name)] or names
    if len(names) > 1:
        listed = ", ".join(f"{quoted(name)} {arrays[name].shape}" for name in names[:10])
        raise InputError(f"it holds several matrices, {listed}; name one with sheet=")
    return arrays[names[0]]


def _edges(format: str, array: Any, file: File, options: Options, first: int) -> Edges:
    from scipy.sparse import coo_array

    options = replace(options, sheet=None)
    if isinstance(array, np.ndarray) and options.format != "matrix":
        rows, columns = array.shape
        if options.format == "table" or options.source is not None:
            return read_object(pl.DataFrame(array, orient="row"), options)
        if array.dtype.kind not in "biuf" or (rows != columns and (rows == 2 or columns <= 3)):
            return read_object(array, options)
        if rows == 2 or (rows != columns and not all(map(has_many_zeros, array.T[:2]))):
            raise InputError(
                f"an array of the shape {array.shape} may be a matrix or rows of edges; say "
                'format="matrix" or format="table"'
            )
    with unpacking("the matrix"):
        entries = coo_array(array.astype(float) if array.dtype == np.float16 else array)
    edges = from_sparse(entries, options, file.path.stat().st_size, first)
    edges.format = format
    return edges
