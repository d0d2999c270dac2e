"""NumPy's side of numpy_spec.lua.

write FOLDER   saves each case as NAME.npy, and prints its items as a Lua table
check FOLDER   compares each case with NAME.again.npy, which gpuprim saved
show FILE...   prints each file's dtype and items
"""
import sys
import warnings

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
    yield "strided", some("<i4")[::-3], None
    yield "scalar", some("<f8", ()), None
    yield "empty", some("<f4", (3, 0)), None
    yield "loud_bools", np.frombuffer(bytes([0, 255, 2, 1]), "?"), None


def refused():
    for code in "c8", "U3", "S3", "M8[s]", "m8[s]", "O", "V4", "longdouble":
        yield code.partition("[")[0], np.zeros(2, code)
    yield "inner_text", np.zeros(2, [("id", "u4"), ("name", "U8")])
    yield "spaced_name", np.zeros(2, [("first name", "u4")])
    yield "greek_name", np.zeros(2, [("\u03c0", "u4")])
    yield "huge_item", np.zeros(2, [("a", "f8", (200,))])
    yield "fortran", np.asfortranarray(np.zeros((2, 3)))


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
    with open(f"{folder}/archive.npy", "wb") as file:
        np.savez(file, np.zeros(2))
    with open(f"{folder}/two_arrays.npy", "wb") as file:
        np.save(file, np.zeros(2))
        np.save(file, np.ones(2))


def check(folder):
    for name, array, _ in cases():
        again = np.load(f"{folder}/{name}.again.npy", max_header_size=2**20)
        assert again.ndim == 1 and lua(again) == lua(array), name
        assert array.dtype.names or again.dtype == array.dtype.newbyteorder("="), name
        print(name)


def show(*paths):
    for path in paths:
        array = np.load(path, mmap_mode="r")
        print(array.dtype.descr, array.offset % 64, lua(array))


{"write": write, "check": check, "show": show}[sys.argv[1]](*sys.argv[2:])
