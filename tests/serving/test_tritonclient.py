"""NVIDIA's client of the Open Inference Protocol, against the server."""

import itertools

import numpy as np
import tritonclient.http as triton
from served import WithServer
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

NUMBERS = ["bool", "float16", "float32", "float64"] + [
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
]


def extremes(dtype):
    if dtype == "bool":
        return np.array([[True, False]])
    if dtype.startswith("float"):
        return np.array([[0.1, np.finfo(dtype).max], [np.nan, -np.inf]], dtype)
    return np.array([[np.iinfo(dtype).min, np.iinfo(dtype).max]], dtype)


def input_of(name, array, as_binary=True):
    tensor = triton.InferInput(name, array.shape, np_to_triton_dtype(array.dtype))
    return tensor.set_data_from_numpy(array, binary_data=as_binary)


class TritonClient(WithServer):
    def setUp(self):
        super().setUp()
        names = [*NUMBERS, "string"]
        inputs = {name: {"dtype": name, "shape": [-1, 2]} for name in names}
        outputs = {name: name for name in names}
        server = self.serve_graph({"inputs": inputs, "nodes": [], "outputs": outputs})
        self.client = self.enterContext(triton.InferenceServerClient(f"127.0.0.1:{server.port}"))
        self.arrays = {name: extremes(name) for name in NUMBERS}
        self.arrays["string"] = np.array([[b"", "é\n".encode()]], object)

    def test_health_and_metadata(self):
        client = self.client
        self.assertTrue(client.is_server_live() and client.is_server_ready())
        self.assertTrue(client.is_model_ready("m") and client.is_model_ready("m", "1"))
        self.assertFalse(client.is_model_ready("m", "2") or client.is_model_ready("other"))
        self.assertIn("binary_tensor_data", client.get_server_metadata()["extensions"])
        self.assertEqual(
            {each["name"]: each["datatype"] for each in client.get_model_metadata("m")["inputs"]},
            {name: np_to_triton_dtype(array.dtype) for name, array in self.arrays.items()},
        )

    def test_each_type_comes_back_as_it_went_in_json_or_binary(self):
        for (name, array), binary_in, binary_out in itertools.product(
            self.arrays.items(), (True, False), (True, False)
        ):
            with self.subTest(name=name, binary_in=binary_in, binary_out=binary_out):
                result = self.client.infer(
                    "m",
                    [input_of(name, array, binary_in)],
                    outputs=[triton.InferRequestedOutput(name, binary_data=binary_out)],
                    request_id="7",
                )
                got = result.as_numpy(name)
                if name == "string" and not binary_out:
                    got = np.vectorize(str.encode, otypes=[object])(got)
                np.testing.assert_array_equal(got, array, strict=True)
                self.assertEqual(result.get_response()["id"], "7")

    def test_all_outputs_of_a_version_with_compression(self):
        inputs = [input_of(name, array) for name, array in self.arrays.items()]
        for packing in (None, "gzip", "deflate"):
            result = self.client.infer("m", inputs, "1", request_compression_algorithm=packing)
            for name, array in self.arrays.items():
                np.testing.assert_array_equal(result.as_numpy(name), array, strict=True)

    def test_an_error_reaches_the_caller(self):
        for model, cause in (("other", "there is no model 'other'"), ("m", "there is no column")):
            with self.assertRaisesRegex(InferenceServerException, cause):
                self.client.infer(model, [input_of("x", np.zeros((1, 2)))])
