import json
import subprocess
import time
import urllib.error
import urllib.request

from support import BIN, MODEL, InFolder

BIRD = {
    "island": "Dream",
    "sex": {"b64": "ZmVtYWxl"},
    "bill_length_mm": 46.5,
    "bill_depth_mm": 17.9,
    "flipper_length_mm": 192,
    "body_mass_g": 3500,
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Service(InFolder):
    def setUp(self):
        super().setUp()
        self.publish(0)
        line = [BIN / "service", self.folder / "model.cpg", "0"]
        self.service = self.enterContext(
            subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        self.addCleanup(self.service.kill)
        address = self.service.stdout.readline().split()[-1]
        self.assertTrue(address.startswith("http://127.0.0.1:"))
        self.url = f"{address}/v1/models/penguins"

    def publish(self, version):
        self.coppice("convert", MODEL, "-o", "model.cpg", "--meta", f"version={version}")
        return json.loads(self.coppice("inspect", "model.cpg", "--json"))["fingerprint"]

    def serving(self):
        with DIRECT.open(self.url) as response:
            return json.load(response)["model_version_status"][0]["version"]

    def predict(self, body):
        try:
            with DIRECT.open(f"{self.url}:predict", json.dumps(body).encode()) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                return error.code, json.load(error)

    def test_rows_and_columns_get_the_same_answer(self):
        status, rows = self.predict({"instances": [BIRD, BIRD]})
        self.assertEqual((status, len(rows["predictions"])), (200, 2))
        self.assertEqual(rows["predictions"][1]["classes"], ["Chinstrap"])
        _, columns = self.predict(
            {"signature_name": "predict", "inputs": {name: [value] for name, value in BIRD.items()}}
        )
        self.assertEqual(columns["outputs"]["classes"], [["Chinstrap"]])

    def test_a_bad_request_is_refused_with_its_cause(self):
        for body, cause in [
            ({"instances": [BIRD | {"body_mass_g": "heavy"}]}, "body_mass_g"),
            ({"instances": [{"island": "Dream"}]}, "missing"),
            ({"inputs": BIRD, "signature_name": "other"}, "other"),
            ([], "instances"),
        ]:
            status, answer = self.predict(body)
            self.assertEqual(status, 400)
            self.assertIn(cause, answer["error"])
        self.assertEqual(self.predict({"instances": ["x" * (4 << 20)]})[0], 413)

    def test_swaps_and_a_bad_file_drop_no_request_under_wrk(self):
        script = self.write(
            "post.lua", f'wrk.method = "POST"\nwrk.body = [[{json.dumps({"instances": [BIRD]})}]]\n'
        )
        line = [
            "wrk",
            "-t1",
            "-c8",
            "-d600",
            "--timeout",
            "60",
            "-s",
            script,
            f"{self.url}:predict",
        ]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as wrk:
            try:
                for version in range(1, 4):
                    fingerprint = self.publish(version)
                    while self.serving() != fingerprint:
                        time.sleep(0.05)
                self.write("model.cpg", "not a model")
                while "still serving" not in (said := self.service.stderr.readline()):
                    self.assertTrue(said)
                self.assertEqual(self.serving(), fingerprint)
                self.assertEqual(self.predict({"instances": [BIRD]})[0], 200)
            finally:
                wrk.send_signal(2)
            report = wrk.stdout.read()
        self.assertRegex(report, r"[1-9]\d+ requests in")
        self.assertNotRegex(report, "Non-2xx|Socket errors")
