import gzip

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from crosslane.cli import main
from crosslane.compilers.algebra.files import read_tensor

SPMV = "y(i) = A(i,j) * x(j)"
MATRIX = "%%MatrixMarket matrix coordinate real symmetric\n% é\n3 3 3\n1 1 2\n3 1 0.5\n3 1 1\n"
VECTOR = "%%MatrixMarket matrix array real general\n3 1\n1\n2\n4\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a b.mtx").write_bytes(("\ufeff" + MATRIX.replace("\n", "\r\n")).encode())
    (tmp_path / "x.mtx").write_text(VECTOR)
    (tmp_path / "t.tns.gz").write_bytes(gzip.compress(b"# two entries\r\n2 1 2 10\r\n1 1 1 1.5\r\n"))


def test_matrix_market_in_and_out():
    assert main(["evaluate", SPMV, "A=a b.mtx", "x=x.mtx", "-o", "y.mtx"]) == 0
    np.testing.assert_array_equal(scipy.io.mmread("y.mtx"), [[8], [0], [1.5]])


def test_numpy_files_in_and_out(tmp_path, capsys):
    np.save("x.npy", np.float64([1, 2, 4]))
    assert main(["evaluate", SPMV, "A=a b.mtx", "x=x.npy", "-o", "y.npy"]) == 0
    np.testing.assert_array_equal(np.load("y.npy"), [8, 0, 1.5], strict=True)
    (tmp_path / "x.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-1])
    assert main(["evaluate", SPMV, "A=a b.mtx", "x=x.npy"]) == 1
    assert capsys.readouterr().err.startswith("x.npy: error: it is not a .npy file of numbers, or is damaged")


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
@pytest.mark.parametrize("field", ["real", "integer", "pattern"])
def test_each_kind_of_matrix_market_file_is_read_as_scipy_reads_it(symmetry, field):
    matrix = np.random.default_rng(0).integers(-2, 3, (5, 5)) * (0.25 if field == "real" else 1)
    matrix = {"general": matrix[:4], "symmetric": matrix + matrix.T, "skew-symmetric": matrix - matrix.T}[symmetry]
    for written in [sp.coo_array(matrix), matrix][: 1 if field == "pattern" else 2]:
        scipy.io.mmwrite("m.mtx", written, field=field, symmetry=symmetry)
        ours, scipys = read_tensor("m.mtx", 2)[0], scipy.io.mmread("m.mtx")
        assert sp.issparse(ours) == sp.issparse(scipys)
        np.testing.assert_array_equal(sp.coo_array(ours).toarray(), sp.coo_array(scipys).toarray(), strict=True)


def test_a_dense_matrix_may_have_no_rows(tmp_path, capsys):
    (tmp_path / "m.mtx").write_text("%%MatrixMarket matrix array real general\n0 3\n")
    assert main(["evaluate", SPMV, "A=m.mtx", "x=x.mtx", "-o", "y.mtx"]) == 0
    assert read_tensor("y.mtx", 1)[0].shape == (0,)


def test_a_frostt_tensor_grows_to_the_other_operands(capsys):
    words = ["C(i,j) = a * T(i,j,k) * x(k)", "--format", "coo", "T=t.tns.gz", "x=x.mtx", "a=2", "--store", "T=csf"]
    assert main(["evaluate", *words, "-o", "c.tns"]) == 0
    with open("c.tns") as result:
        assert result.read() == "1 1 3.0\n2 1 40.0\n"


def test_opt_lowers_the_printed_formula_to_the_printed_kernels(capsys):
    words = ["evaluate", SPMV, "A=a b.mtx", "x=x.mtx", "--store", "A=csr", "--print"]
    assert main([*words, "formula", "-o", "f.xlir"]) == main(words) == 0
    kernels = capsys.readouterr().out
    assert main(["opt", "f.xlir", "--passes", "split-sparse-sums,schedule-sparse,lower-sparse", "--no-locations"]) == 0
    assert capsys.readouterr().out == kernels
    assert "xl.arith.fmul" in kernels


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "m.mtx",
            MATRIX.replace("3 1 1", "4 1 1"),
            "m.mtx:6:1: error: a coordinate must be a whole number, from 1 to 3",
        ),
        ("m.mtx", MATRIX.replace("3 3 3", "3 3 99999999999"), "m.mtx:3:1: error: the header calls for 9999"),
        (
            "m.mtx",
            MATRIX.replace("3 3 3", "3 3 4"),
            "m.mtx:3:1: error: the header calls for 4 entries, but the file has 3",
        ),
        ("m.mtx", MATRIX.replace("3 3 3", "3 4 3"), "m.mtx:3:1: error: a symmetric matrix must be square"),
        ("m.mtx", MATRIX.replace("0.5", "0,5"), "m.mtx:5:1: error: the value is not a number"),
        ("m.mtx", MATRIX.replace("0.5", "0.5D+02"), "m.mtx:5:1: error: the value is not a number"),
        ("m.mtx", MATRIX.replace("0.5", "0.5 7"), "m.mtx:5:1: error: expected 3 numbers"),
        ("m.mtx", MATRIX.replace("real", "integer"), "m.mtx:5:1: error: the value is not a whole number"),
        ("m.mtx", MATRIX.replace("real", "complex"), "m.mtx:1:1: error: complex values are not supported"),
        ("m.mtx", VECTOR.replace("\n2", "\n2,5"), "m.mtx:4:1: error: the value is not a number"),
        ("m.tns", "1 1 1\r1 1 x\r", "m.tns:2:1: error: the value is not a number"),
        ("m.mtx", "", "m.mtx:1:1: error: Not a Matrix Market file"),
        ("m.tns", "1 1 1\n\n1 0 1\n", "m.tns:3:1: error: a coordinate must be a whole number, from 1 up"),
        ("m.tns", "1 1 1\n1 1 1 1\n", "m.tns:2:1: error: expected 3 numbers"),
        ("m.tns", "1 1 x\n", "m.tns:1:1: error: the value is not a number"),
        ("m.tns", "1 4 1\n", "<formula>:1:19: error: the index 'j' has size 4 in 'A'"),
        ("m.tns.gz", "1 1 1\n", "m.tns.gz: error: cannot read the file"),
    ],
)
def test_a_bad_file_is_refused_at_its_line(name, text, message, tmp_path, capsys):
    (tmp_path / name).write_text(text)
    assert main(["evaluate", SPMV, f"A={name}", "x=x.mtx", "-o", "y.mtx"]) == 1
    assert capsys.readouterr().err.startswith(message)
    assert not (tmp_path / "y.mtx").exists()


def test_a_name_that_the_formula_lacks_is_wrong_usage(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["evaluate", SPMV, "B=x.mtx"])
    assert "with one of A, x" in capsys.readouterr().err
