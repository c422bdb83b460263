import numpy as np

from balm_core.storage.weights import Weights


def test_only_matrices_that_training_left_alone_go_back_to_int8():
    matrix, scale = np.array([[127, -3], [5, 127]], np.int8), np.array([[0.01], [0.3]], np.float32)
    packed = {
        name + end: own
        for name in ("same", "moved", "grown")
        for end, own in (("", matrix), (".scale", scale))
    }
    bias, same = np.ones(2, np.float32), matrix * scale
    trained = {"same": same, "moved": same + np.float32(1e-4), "grown": np.tile(same, (2, 1)), "bias": bias}
    trained["new"] = same
    compact = Weights(trained).compacted(Weights(packed | {"bias": bias}))
    assert {name for name, tensor in compact.tensors.items() if tensor.dtype == np.int8} == {"same"}
    assert compact.tensors.keys() == {*trained, "same.scale"}
    assert all(np.array_equal(compact.float32(name), tensor) for name, tensor in trained.items())
