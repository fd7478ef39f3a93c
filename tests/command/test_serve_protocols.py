import base64
import csv
import gzip
import io
import itertools
import json
import math
import struct
import zlib

from served import WithServer
from support import MODEL, PENGUINS, ROOT

FORESTS = ROOT / "tests/import/data/forests"
PREDICT = "/v1/models/m:predict"
INFER = "/v2/models/m/infer"
BIRD = {
    "island": "Dream",
    "sex": {"b64": "ZmVtYWxl"},
    "bill_length_mm": 46.5,
    "bill_depth_mm": 17.9,
    "flipper_length_mm": 192,
    "body_mass_g": 3500,
}


def echo(**inputs):
    """A graph that gives its inputs back. Each is a type and a shape."""
    return {
        "inputs": {
            name: {"dtype": dtype, "shape": shape} for name, (dtype, shape) in inputs.items()
        },
        "nodes": [],
        "outputs": {name: name for name in inputs},
    }


def constant(name, dtype, shape, values):
    value = {"dtype": dtype, "shape": shape, "values": values}
    return {"name": name, "op": "Const", "attrs": {"value": value}}


def of_examples():
    """As an Estimator exports it: `x` is required, `y` is 10 unless given, and it adds them."""
    parse = {
        "name": "parsed",
        "op": "ParseExampleV2",
        "inputs": ["inputs", "none", "none", "keys", "none", "required", "ten"],
        "attrs": {
            "num_sparse": 0,
            "sparse_types": [],
            "dense_shapes": [[1], [1]],
            "ragged_value_types": [],
            "ragged_split_types": [],
        },
    }
    nodes = [
        constant("none", "string", [0], []),
        constant("keys", "string", [2], ["x", "y"]),
        constant("required", "float32", [0], []),
        constant("ten", "float32", [1], [10]),
        parse,
        {"name": "sum", "op": "AddV2", "inputs": ["parsed:0", "parsed:1"]},
        {"name": "text", "op": "AsString", "inputs": ["parsed:0"], "attrs": {"precision": 0}},
    ]
    serialized = {"dtype": "string", "shape": [-1]}
    inputs = {"inputs": serialized | {"tensor": "inputs"}}
    return {
        "inputs": {"inputs": serialized},
        "nodes": nodes,
        "outputs": {"scores": "sum", "classes": "text"},
        "signatures": {"regression": {"inputs": inputs, "outputs": {"outputs": "sum"}}},
    }


def of_optional_features(count):
    """It adds f0, f1 and so on, each 10 unless given. The last is named as its input."""
    graph = of_examples()
    none, keys, _, ten, parse, add, _ = graph["nodes"]
    keys = constant("keys", "string", [count], [f"f{i}" for i in range(count - 1)] + ["inputs"])
    parse["inputs"][-2:] = ["ten"] * count
    parse["attrs"]["dense_shapes"] = [[1]] * count
    add |= {"op": "AddN", "inputs": [f"parsed:{i}" for i in range(count)]}
    nodes = [none, keys, ten, parse, add]
    return {"inputs": graph["inputs"], "nodes": nodes, "outputs": {"outputs": "sum"}}


class TensorFlowServing(WithServer):
    def test_an_example_may_have_any_features_or_none(self):
        server = self.serve_graph(of_optional_features(2))
        for example, total in (({}, 20), ({"z": 1}, 20), ({"inputs": 1}, 11), ({"f0": True}, 11)):
            for count in (1, 2):
                answer = server.ask("/v1/models/m:regress", {"examples": [example] * count})
                self.assertEqual(answer.json, {"results": [total] * count})
        for text, total in (("f0\n1\n", b"11"), ("z\n1\n", b"20")):
            self.assertEqual(
                server.ask(PREDICT, text, Content_Type="text/csv").body.split()[1], total
            )
        self.assert_refused(server.ask(PREDICT, {"instances": [{"z": 1}]}), 400, "for any of")

    def test_absent_features_count_as_cells_in_every_form(self):
        server = self.serve_graph(of_optional_features(500))
        count = 34_000
        rows = [{"f0": 1}] + [{}] * count
        tensor = {"name": "f0", "datatype": "FP32", "shape": [count], "data": [1] * count}
        for answer in (
            server.ask("/v1/models/m:regress", {"examples": rows}),
            server.ask(PREDICT, {"instances": rows}),
            server.ask(PREDICT, {"inputs": {"f0": [1] * count}}),
            server.ask(PREDICT, rows),
            server.ask(PREDICT, "f0\n" + "1\n" * count, Content_Type="text/csv"),
            server.ask(PREDICT, "z\n" + "1\n" * count, Content_Type="text/csv"),
            server.ask(INFER, {"inputs": [tensor]}),
        ):
            self.assert_refused(answer, 413, "cells")
        self.assertEqual(server.ask(PREDICT, [{"f0": 1, "note": "{" * count}]).status, 200)

    def test_no_row_may_leave_out_a_required_feature(self):
        for graph, path, key in (
            (of_examples(), "/v1/models/m:classify", "example"),
            (echo(x=("float32", [-1])), PREDICT, "instance"),
        ):
            server = self.serve_graph(graph)
            answer = server.ask(path, {key + "s": [{"x": 1}, {"y": 1}]})
            self.assert_refused(answer, 400, f"column 'x': {key} 2 leaves it out")
            self.assertEqual(server.ask(path, {key + "s": [{"x": 1}, {"x": None}]}).status, 200)

    def test_a_value_does_not_depend_on_its_neighbours(self):
        odd = 2**53 + 1
        words = [(math.nan, ""), ("NaN", "NaN"), (math.inf, "Infinity"), (1e16, str(10**16))]
        numbers = [(odd, str(odd)), (10**23, str(10**23)), (2.5, "2.5"), (-0.0, "0")]
        for dtype, cases in {
            "string": [*words, *numbers, (None, ""), (True, "true")],
            "int64": [(odd, odd), (2.0, 2), ("3", 3), (1e16, 10**16)],
            "float32": [(1e39, math.inf), ("1.5", 1.5), (-(10**23), -1e23), (2, 2)],
        }.items():
            server = self.serve_graph(echo(x=(dtype, [-1])))
            for size in (1, 2):
                for pairs in itertools.combinations(cases, size):
                    values, expected = zip(*pairs, strict=True)
                    answer = server.ask(PREDICT, {"instances": values})
                    self.assertEqual(answer.json, {"predictions": list(expected)}, values)
        self.assertEqual(server.ask(PREDICT, [{"x": 10**23}]).json, [{"x": 1e23}])
        self.assert_refused(server.ask(PREDICT, '{"instances": [1e999]}'), 400, "out of range")

    def test_rows_columns_and_examples_get_what_run_gives(self):
        server = self.serve(MODEL, "--name", "m")
        self.write("bird.jsonl", json.dumps(BIRD))
        expected = json.loads(self.coppice("run", MODEL, "-i", "bird.jsonl", "--format", "jsonl"))
        answer = server.ask(PREDICT, {"instances": [BIRD], "signature_name": "serving_default"})
        self.assertEqual(answer.json, {"predictions": [expected]})
        inspected = json.loads(self.coppice("inspect", MODEL, "--json"))
        self.assertEqual(answer.headers["X-Model-Fingerprint"], inspected["fingerprint"])
        columns = server.ask(PREDICT, {"inputs": {name: [value] for name, value in BIRD.items()}})
        self.assertEqual(columns.json["outputs"], {name: [each] for name, each in expected.items()})
        pairs = zip(expected["all_classes"], expected["probabilities"], strict=True)
        self.assertEqual(
            server.ask("/v1/models/m:classify", {"examples": [BIRD]}).json,
            {"results": [[list(pair) for pair in pairs]]},
        )
        one = server.ask(PREDICT, {"instances": [BIRD] * 2, "output_filter": ["classes"]})
        self.assertEqual(one.json, {"predictions": [["Chinstrap"]] * 2})

    def test_a_forest_takes_a_matrix_or_names_and_gives_only_its_prediction(self):
        model = FORESTS / "lgb_binary.txt"
        server = self.serve(model, "--name", "m")
        rows = [
            {"body_mass": 0.3, "seen_at": 1700000197},
            {"body_mass": None, "seen_at": 1700000064},
        ]
        self.write("rows.json", json.dumps(rows))
        scores = json.loads(self.coppice("run", model, "-i", "rows.json", "--format", "json"))
        matrix = [[0.3, 1700000197], [math.nan, 1700000064]]
        for instances in (rows, matrix, [{"features": row} for row in matrix]) * 2:
            self.assertEqual(
                server.ask(PREDICT, {"instances": instances}).json["predictions"],
                [score["prediction"] for score in scores],
            )
        self.assertEqual(
            server.ask("/v1/models/m:regress", {"examples": rows}).json["results"],
            [score["prediction"][0] for score in scores],
        )
        asked = server.ask(PREDICT + "?fetch=leaves&fetch=margin", {"instances": matrix})
        self.assertEqual(list(asked.json["predictions"][0]), ["leaves", "margin"])
        node = server.ask(PREDICT + "?fetch=predict_columns/margin", {"instances": matrix})
        self.assert_refused(node, 400, "there is no output")

    def test_examples_are_packed_for_a_signature_that_parses_them(self):
        server = self.serve_graph(of_examples())
        body = {"examples": [{"x": 1}, {"x": [2.0], "y": 0.5}]}
        self.assertEqual(
            server.ask("/v1/models/m:classify", body).json,
            {"results": [[["1", 11.0]], [["2", 2.5]]]},
        )
        shared = {"signature_name": "regression", "context": {"y": 3}, "examples": [{"x": 1}] * 2}
        self.assertEqual(
            server.ask("/v1/models/m:regress", shared).body, b'{"results": [4.0, 4.0]}\n'
        )
        self.assert_refused(server.ask("/v1/models/m:regress", shared | body), 400, "'y' is both")
        self.assert_refused(
            server.ask("/v1/models/m:classify", {"examples": [{"y": 1}]}), 400, "'x'"
        )
        example = bytes.fromhex("0a0f0a0d0a0178120812060a04") + struct.pack("<f", 7)
        packed = {"instances": [{"b64": base64.b64encode(example).decode()}]}
        self.assertEqual(
            server.ask(PREDICT, packed).json,
            {"predictions": [{"scores": [17.0], "classes": ["7"]}]},
        )
        described = server.ask("/v1/models/m/metadata").json["metadata"]["signature_def"]
        self.assertEqual(
            {name: each["method_name"] for name, each in described["signature_def"].items()},
            {
                "serving_default": "tensorflow/serving/classify",
                "regression": "tensorflow/serving/regress",
            },
        )

    def test_a_feature_that_clients_could_leave_out_cannot_become_required(self):
        server = self.serve_graph(of_examples())
        stricter = json.dumps(of_examples()).replace(
            '"required", "ten"]', '"required", "required"]'
        )
        self.write(".next", stricter).replace(self.folder / "m.json")
        self.assertIn("it needs the feature 'y'", server.await_line("refused"))

    def test_a_model_of_two_classes_gives_a_score_for_each(self):
        graph = echo(prediction=("float32", [-1, 1])) | {"metadata": {"class_labels": "no\nyes"}}
        server = self.serve_graph(graph)
        answer = server.ask("/v1/models/m:classify", {"examples": [{"prediction": 0.25}]})
        self.assertEqual(answer.json, {"results": [[["no", 0.75], ["yes", 0.25]]]})

    def test_a_model_with_state_runs_each_request_once_and_is_not_warmed(self):
        typed = {"attrs": {"dtype": "int32"}}
        nodes = [
            constant("zero", "int32", [], [0]),
            constant("one", "int32", [], [1]),
            {"name": "count", "op": "VarHandleOp"} | typed,
            {"name": "start", "op": "AssignVariableOp", "inputs": ["count", "zero"]},
            {"name": "add", "op": "AssignAddVariableOp", "inputs": ["count", "one"]},
            {"name": "read", "op": "ReadVariableOp", "inputs": ["count"], "control_inputs": ["add"]}
            | typed,
        ]
        server = self.serve_graph(
            {"inputs": {}, "nodes": nodes, "outputs": {"n": "read"}, "initializer": ["start"]}
        )
        counts = [server.ask(PREDICT, {"inputs": {}}).json["outputs"] for _ in range(3)]
        self.assertEqual(counts, [1, 2, 3])

    def test_values_come_back_as_they_went(self):
        server = self.serve_graph(
            echo(
                f=("float64", None),
                n=("int64", None),
                word=("string", None),
                raw_bytes=("string", []),
            )
        )
        inputs = {
            "f": [[[math.nan, math.inf]], [[-math.inf, -0.0]], [[1.0, 1e300]]],
            "n": [2**63 - 1, -(2**63)],
            "word": ["NaN", 'a "-Infinity" \\', {"b64": "/w=="}],
            "raw_bytes": {"b64": "YQ=="},
        }
        self.assertEqual(
            server.ask(PREDICT, {"inputs": inputs}).body.decode(),
            json.dumps({"outputs": inputs}) + "\n",
        )

    def test_rows_may_differ_in_keys_spelling_and_the_length_of_lists(self):
        graph = echo(age=("float32", [-1]), code=("string", [-1]), tags=("int64", [-1, -1]))
        graph["inputs"]["tags"]["layout"] = "ragged"
        rows = [
            {"age": "1.5", "code": 7, "tags": [1, 2]},
            {"tags": [3, 4], "Age": 2, "code": True, "other": {"a": 1}},
            {"age": None, "code": None, "tags": 5},
            {"AGE": None, "code": 1.5, "tags": []},
        ]
        self.assertEqual(
            self.serve_graph(graph).ask(PREDICT, {"instances": rows}).body.decode(),
            '{"predictions": [{"age": 1.5, "code": "7", "tags": [1, 2]}, '
            '{"age": 2.0, "code": "true", "tags": [3, 4]}, {"age": NaN, "code": "", "tags": [5]}, '
            '{"age": NaN, "code": "1.5", "tags": []}]}\n',
        )

    def test_a_lone_row_gets_what_it_does_in_a_batch(self):
        types = {"a": "float32", "b": "float64", "n": "int64", "word": "string"}
        graph = echo(pair=("float32", [-1, 2]), **{name: (types[name], [-1]) for name in types})
        server = self.serve_graph(graph)
        plain = {"a": 0.1, "b": 7, "n": -(2**63), "word": "NaN", "pair": [None, -math.inf]}
        values = [
            None,
            2.0,
            2.5,
            2**63,
            True,
            "3",
            "NaN",
            "a",
            [4],
            [[4], [5]],
            [4, 5, 6],
            math.inf,
        ]
        for row in [plain] + [plain | {name: value} for name in plain for value in values]:
            alone, twice = (server.ask(PREDICT, {"instances": [row] * n}).json for n in (1, 2))
            twice.get("predictions", [None]).pop()
            self.assertEqual(json.dumps(alone), json.dumps(twice), row)

    def test_status_and_metadata_have_the_form_of_the_protocol_buffers(self):
        server = self.serve_graph(echo(x=("float32", [-1, 2])))
        status = {"error_code": "OK", "error_message": ""}
        for path in ("/v1/models/m", "/v1/models/m/versions/1", "/V1/Models/m/"):
            self.assertEqual(
                server.ask(path).json,
                {
                    "model_version_status": [
                        {"version": "1", "state": "AVAILABLE", "status": status}
                    ]
                },
            )
        described = server.ask("/v1/models/m/versions/1/metadata").json
        self.assertEqual(
            described["model_spec"], {"name": "m", "signature_name": "", "version": "1"}
        )
        sizes = [{"size": "-1", "name": ""}, {"size": "2", "name": ""}]
        self.assertEqual(
            described["metadata"]["signature_def"]["signature_def"]["serving_default"]["inputs"][
                "x"
            ],
            {
                "dtype": "DT_FLOAT",
                "tensor_shape": {"dim": sizes, "unknown_rank": False},
                "name": "x:0",
            },
        )

    def test_a_bad_request_is_refused_with_its_cause_and_the_next_is_answered(self):
        server = self.serve(MODEL, "--name", "m")
        for body, cause in [
            ({"instances": [BIRD, BIRD | {"body_mass_g": "heavy"}]}, "row 2, column 'body_mass_g'"),
            ({"instances": [BIRD | {"body_mass_g": [1, 2]}]}, "body_mass_g"),
            ({"instances": [BIRD | {"sex": {"b64": "?"}}]}, "not base64"),
            ({"instances": [BIRD, 1]}, "instance 2 is not an object"),
            ({"instances": [{"island": "Dream"}]}, "there is no column"),
            ({"instances": [[1, 2]]}, "values with no name"),
            ({"instances": []}, "no values"),
            ({"instances": 1}, "must be a list"),
            ({"instances": [BIRD], "inputs": BIRD}, "either"),
            ({"instances": [BIRD], "signature_name": "other"}, "no signature 'other'"),
            ({"instances": [BIRD], "output_filter": ["logits"] * 2}, "twice"),
            ('{"instances": ' + "[" * 100 + "]" * 100 + "}", "nests more than 32"),
            ('{"instances": [', "not JSON"),
            ("", "not JSON"),
        ]:
            self.assert_refused(server.ask(PREDICT, body), 400, cause)
            self.assertEqual(server.ask(PREDICT, {"instances": [BIRD]}).status, 200)
        for path, status, cause in [
            ("/v1/models/x%0A%22:predict", 404, "there is no model"),
            ("/v1/models/m/versions/2:predict", 404, "version '2'"),
            ("/v1/models/m/labels/a:predict", 404, "label 'a'"),
            ("/v2/models/x/infer", 404, "there is no model 'x'"),
            ("/v1/models/m:explain", 404, "there is nothing at"),
            ("/v1/models/m", 405, "GET"),
        ]:
            self.assert_refused(server.ask(path, {}), status, cause)


class OpenInference(WithServer):
    def setUp(self):
        super().setUp()
        self.server = self.serve_graph(echo(x=("float32", [-1, 2]), word=("string", [-1])))
        self.x = {"name": "x", "datatype": "FP32", "shape": [2, 2]}
        self.word = {"name": "word", "datatype": "BYTES", "shape": [2]}

    def send_binary(self, request, tensors):
        text = json.dumps(request).encode()
        return self.server.ask(
            INFER, text + tensors, Inference_Header_Content_Length=str(len(text))
        )

    def test_health_and_metadata(self):
        for path in ("health/live", "health/ready", "models/m/ready", "models/m/versions/1/ready"):
            answer = self.server.ask(f"/v2/{path}")
            self.assertEqual((answer.status, answer.body), (200, b""))
        self.assertEqual(self.server.ask("/v2/models/m/versions/2/ready").status, 404)
        self.assertEqual(self.server.ask("/v2").json["extensions"], ["binary_tensor_data"])
        described = self.server.ask("/v2/models/m").json
        tensors = [self.x | {"shape": [-1, 2]}, self.word | {"shape": [-1]}]
        self.assertEqual(
            [described[key] for key in ("name", "versions", "inputs", "outputs")],
            ["m", ["1"], tensors, tensors],
        )

    def test_data_may_be_flat_nested_or_of_another_type(self):
        word = self.word | {"data": ["a", "b"]}
        for x in (
            {"data": [1, 2, 3, 4]},
            {"data": [[1, 2], [3, 4]]},
            {"data": [1, 2, 3, 4], "datatype": "INT8"},
        ):
            answer = self.server.ask(INFER, {"id": '"7"', "inputs": [self.x | x, word]}).json
            self.assertEqual(answer["outputs"], [self.x | {"data": [1, 2, 3, 4]}, word])
            self.assertEqual((answer["id"], answer["model_version"]), ('"7"', "1"))

    def test_a_lone_row_is_not_mixed_up_with_the_last(self):
        for x, word in (([1, 2], "a"), ([3, 4], "b")):
            inputs = [
                self.x | {"shape": [1, 2], "data": x},
                self.word | {"shape": [1], "data": [word]},
            ]
            self.assertEqual(self.server.ask(INFER, {"inputs": inputs}).json["outputs"], inputs)

    def test_binary_tensors_go_in_and_out(self):
        floats = struct.pack("<4f", 1, 2, 3, math.inf)
        words = b"\2\0\0\0\xff\0" + b"\0\0\0\0"
        x = self.x | {"parameters": {"binary_data_size": len(floats)}}
        word = self.word | {"parameters": {"binary_data_size": len(words)}}
        request = {"inputs": [word, x], "parameters": {"binary_data_output": True}}
        as_json = {"name": "x", "parameters": {"binary_data": False}}
        for more, outputs, tensors in [
            ({}, [x, word], floats + words),
            (
                {"outputs": [{"name": "word"}, as_json]},
                [word, self.x | {"data": [1, 2, 3, math.inf]}],
                words,
            ),
        ]:
            answer = self.send_binary(request | more, words + floats)
            length = int(answer.headers["Inference-Header-Content-Length"])
            self.assertEqual(json.loads(answer.body[:length])["outputs"], outputs)
            self.assertEqual(answer.body[length:], tensors)

    def test_a_tensor_that_contradicts_itself_is_refused(self):
        def sized(tensor, size):
            return tensor | {"parameters": {"binary_data_size": size}}

        for tensor, tensors, cause in [
            (self.x | {"data": [1, 2, 3]}, b"", "input 'x': its shape is [2, 2]"),
            (self.x | {"data": [[1], [2], [3], [4]]}, b"", "that of its data is [4, 1]"),
            (self.x | {"data": [1, 2, 3, 300], "datatype": "INT8"}, b"", "row 2"),
            (self.x | {"data": [], "shape": [2**40, 0]}, b"", "larger than its data"),
            (self.x | {"data": [], "shape": [-1, 2]}, b"", "not negative"),
            (self.x | {"data": [], "datatype": "BF16"}, b"", "BF16"),
            (self.x, b"", "either 'data' or"),
            (sized(self.x, 16), bytes(15), "only 15 bytes"),
            (sized(self.x, 15), bytes(15), "needs 16 bytes"),
            (sized(self.x, 16), bytes(17), "belong to no input"),
            (sized(self.x, 4) | {"datatype": "BOOL"}, b"\0\1\2\0", "0 or 1"),
            (sized(self.word, 5), b"\xff\xff\xff\xffa", "a string's length"),
            (sized(self.word, 4), bytes(4), "needs 2 strings"),
        ]:
            self.assert_refused(self.send_binary({"inputs": [tensor]}, tensors), 400, cause)


class Tables(WithServer):
    def test_each_kind_is_answered_in_kind_as_run_would(self):
        server = self.serve(MODEL, "--name", "m")
        text = PENGUINS.read_text()
        rows = list(csv.DictReader(io.StringIO(text)))
        for kind, media_type, body in [
            ("csv", "text/csv", text),
            ("csv", "Text/CSV; charset=utf-8", "\ufeffPenguins\r\n" + text.replace(",", ";")),
            ("tsv", "text/tab-separated-values", text.replace(",", "\t")),
            ("jsonl", "application/x-ndjson", "\n".join(map(json.dumps, rows))),
            ("json", "application/json", json.dumps(rows)),
        ]:
            flags = ("--keep", "species", "--fetch", "classes", "--format", kind)
            expected = self.coppice("run", MODEL, "-i", PENGUINS, *flags)
            for path in (PREDICT, INFER):
                answer = server.ask(
                    path + "?keep=species&fetch=classes", body.encode(), Content_Type=media_type
                )
                self.assertEqual(answer.body.decode(), expected)
                self.assertEqual(
                    answer.headers.get_content_type(), media_type.lower().split(";")[0]
                )

    def test_the_rules_for_files_hold(self):
        server = self.serve_graph(echo(x=("float32", [-1]), word=("string", [-1])))

        def ask(query, text):
            return server.ask(PREDICT + query, text, Content_Type="text/csv")

        self.assert_refused(ask("", "x,word\n1,a\n?,b\n"), 400, "line 3, column 'x'")
        self.assertEqual(ask("?na=%3F", "x,word\n?,=a\n").body, b"x,word\nNaN,'=a\n")
        self.assertEqual(
            ask("?verbatim&keep=x", "X,word\n1,=a\n").body, b"input_x,x,word\n1,1,=a\n"
        )
        self.assertEqual(ask("?verbatim=false", "x,word\n1,=a\n").body, b"x,word\n1,'=a\n")
        self.assert_refused(ask("?verbatim=never", "x,word\n"), 400, "true or false")
        self.assertEqual(ask("", "x,word\n").body, b"x,word\n")

    def test_a_body_may_be_compressed_but_not_past_the_limit(self):
        server = self.serve_graph(echo(x=("int32", [-1])), "--max-body-bytes", 10000)
        body = b'{"instances": [1]}'
        for encoding, pack in (("gzip", gzip.compress), ("deflate", zlib.compress)):
            answer = server.ask(PREDICT, pack(body), Content_Encoding=encoding)
            self.assertEqual(answer.json, {"predictions": [1]})
        for packed, encoding, status, cause in [
            (gzip.compress(body + b" " * 10**6), "gzip", 413, "--max-body-bytes"),
            (gzip.compress(body)[:-1], "gzip", 400, "not one whole gzip"),
            (body, "br", 415, "'br'"),
        ]:
            self.assert_refused(
                server.ask(PREDICT, packed, Content_Encoding=encoding), status, cause
            )
