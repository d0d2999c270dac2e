"""NumPy's side of numpy_spec.lua.

write FOLDER   saves each case as NAME.npy, and prints its items as a Lua table
check FOLDER   compares each case with NAME.again.npy, which gpuprim saved
extras FOLDER  saves archives, dates and a table with text
sparse FILE    saves a matrix of SciPy's
shape FILE     prints a file's shape and items
show FILE...   prints each file's dtype and items
"""
import sys
import warnings
import zipfile

import numpy as np

BOX = [("lo", "u1"), ("hi", ">f8")]
BODY = [("id", "i1"), ("pos", "<f4", (3,)), ("ok", "?"), ("box", BOX), ("boxes", BOX, (2,))]
GAPS = {"names": ["a", "b"], "formats": ["<u2", ">i4"], "offsets": [2, 8], "itemsize": 20}


def fill(array, rng):
    if array.dtype.names:
        for name in array.dtype.names:
            fill(array[name], rng)
    elif array.dtype.kind == "f":
        array[...] = rng.normal(0, 100, array.shape)
    elif array.dtype.kind == "b":
        array[...] = rng.integers(0, 2, array.shape)
    else:  # within what LuaJIT's numbers hold
        limits = np.iinfo(array.dtype)
        array[...] = rng.integers(max(limits.min, -2**52), min(limits.max, 2**52), array.shape)
    return array


def cases():
    rng = np.random.default_rng(1)

    def some(dtype, shape=37):
        return fill(np.zeros(shape, dtype), rng)

    for code in "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
        yield "little_" + code, some("<" + code), None
        yield "big_" + code, some(">" + code), None
    for major in 1, 2, 3:
        yield f"version_{major}", some(BODY), (major, 0)
    yield "aligned", some(np.dtype(BODY, align=True)), None
    yield "gaps", some(GAPS), None
    yield "some_fields", some(BODY)[["pos", "box"]], None
    yield "titles", some([(("Mass, in 'kg'", "mass"), "<f4")]), None
    yield "matrix_field", some([("m", ">i2", (2, 3)), ("single", "u1", (1,))]), None
    yield "long_header", some([("f" * 200 + str(k), "u1") for k in range(400)], 2), None
    yield "cube", some("<i4", (2, 3, 4)), None
    yield "column", np.asfortranarray(some("<i4", (5, 1))), None
    yield "fortran", np.asfortranarray(some(">i2", (5, 3))), None
    yield "fortran_cube", np.asfortranarray(some("<f4", (2, 3, 1, 4))), None
    yield "strided", some("<i4")[::-3], None
    yield "scalar", some("<f8", ()), None
    yield "empty", some("<f4", (3, 0)), None
    yield "loud_bools", np.frombuffer(bytes([0, 255, 2, 1]), "?"), None


def refused():
    for code in "c8", "U3", "S3", "O", "V4", "longdouble":
        yield code, np.zeros(2, code)
    yield "inner_text", np.zeros(2, [("id", "u4"), ("name", "U8")])
    yield "spaced_name", np.zeros(2, [("first name", "u4")])
    yield "greek_name", np.zeros(2, [("\u03c0", "u4")])
    yield "huge_item", np.zeros(2, [("a", "f8", (200,))])


def lua(value):
    if isinstance(value, np.ndarray):
        return "{" + ", ".join(lua(item) for item in value.ravel()) + "}"
    if value.dtype.names:
        return "{" + ", ".join(f"{name} = {lua(value[name])}" for name in value.dtype.names) + "}"
    return repr(value.item()).lower()


def write(folder):
    warnings.simplefilter("ignore")  # that old NumPys cannot read versions 2 and 3
    for name, array, version in cases():
        with open(f"{folder}/{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        print(name, lua(array))
    for name, array in refused():
        np.save(f"{folder}/{name}.npy", array)
    with open(f"{folder}/two_arrays.npy", "wb") as file:
        np.save(file, np.zeros(2))
        np.save(file, np.ones(2))


def check(folder):
    for name, array, _ in cases():
        again = np.load(f"{folder}/{name}.again.npy", max_header_size=2**20)
        assert again.ndim == 1 and lua(again) == lua(array), name
        assert array.dtype.names or again.dtype == array.dtype.newbyteorder("="), name
        print(name)


def extras(folder):
    grid = np.arange(6, dtype="i4").reshape(2, 3)
    np.savez(f"{folder}/plain.npz", grid=grid, turned=grid.T, label=np.array("text"))
    np.savez_compressed(f"{folder}/packed.npz", np.arange(3_000_000) // 1000)
    np.savez(f"{folder}/none.npz")
    np.save(f"{folder}/dates.npy", np.array(["1970-01-03", "1969-12-31"], "M8[D]"))
    np.save(f"{folder}/durations.npy", np.array([90], ">m8[10ms]"))
    city = [("name", "U300"), ("long", ">f8"), ("z", "c8", (2,)), ("id", "u2"), ("at", "M8[s]")]
    np.save(f"{folder}/cities.npy", np.array([("Oslo", 10.75, 0, 1, 5), ("Lima", -77, 0, 2, 6)], city))

    # Its directory and its header agree on a terabyte that is not there.
    with zipfile.ZipFile(f"{folder}/liar.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("x.npy", "w", force_zip64=True) as file:
            header = {"descr": "|u1", "fortran_order": False, "shape": (2**40,)}
            np.lib.format.write_array_header_1_0(file, header)
        archive.infolist()[0].file_size += 2**40


def sparse(path):
    import scipy.sparse

    scipy.sparse.save_npz(path, scipy.sparse.csr_matrix(np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 0]])))


def shape(path):
    print(np.load(path).shape, np.load(path).tolist())


def show(*paths):
    for path in paths:
        array = np.load(path, mmap_mode="r")
        print(array.dtype.descr, array.offset % 64, lua(array))


commands = write, check, extras, sparse, shape, show
{command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
