import json
import shutil
import subprocess

from served import Server, WithServer, publish
from support import FEATURES, MODEL, PENGUINS, ROOT

LIGHTGBM = ROOT / "tests/import/data/forests/lgb_binary.txt"


def answer_of(server, where=""):
    return server.ask(f"/v1/models/m{where}:predict", {"instances": [{"x": 1}]})


def states_of(server):
    listed = server.ask("/v1/models/m").json["model_version_status"]
    return [(each["version"], each["state"]) for each in listed]


class Versions(WithServer):
    def publish(self, version, text=None, name="model.formulas"):
        publish(self.folder / f"m/{version}", text or f"y = x + {version}\n", name)

    def assert_serves(self, server, version, where=""):
        answer = answer_of(server, where)
        self.assertEqual(answer.json, {"predictions": [version + 1]})
        self.assertEqual(answer.headers["X-Model-Version"], str(version))

    def test_the_newest_is_served_until_it_is_taken_back(self):
        for version in (2, 9):
            self.publish(version)
        server = self.serve(self.folder)
        self.assert_serves(server, 9)
        self.assertEqual(answer_of(server, "/versions/2").status, 404)
        self.publish(10)
        server.await_line("serving 'm' version 10")
        self.assert_serves(server, 10, "/versions/10")
        self.assertEqual(states_of(server), [("10", "AVAILABLE")])
        shutil.rmtree(self.folder / "m/10")
        server.await_line("serving 'm' version 9")
        self.assert_serves(server, 9)

    def test_going_back_passes_over_what_could_not_have_taken_over(self):
        self.publish(1, "y = x + 1 + 0 * w\n")
        server = self.serve(self.folder)
        self.publish(2, "y = x + z\n")
        server.await_line("refused 'm' version 2")
        self.publish(3)
        server.await_line("serving 'm' version 3")
        shutil.rmtree(self.folder / "m/3")
        self.assertIn("version 1", server.await_line("serving 'm'"))
        self.assertEqual(states_of(server), [("1", "AVAILABLE"), ("2", "END")])

    def test_a_label_moves_only_to_what_can_take_over_or_back(self):
        def move(version):
            (self.folder / "m/.next").symlink_to(str(version))
            (self.folder / "m/.next").replace(self.folder / "m/stable")

        self.publish(1, "y = x + w\n")
        self.publish(2)
        self.publish(3, "y = x + z\n")
        move(1)
        server = self.serve(self.folder)
        move(2)
        server.await_line("moved the label 'stable' of 'm' to version 2")
        move(3)
        self.assertIn("the new input 'z'", server.await_line("refused to move the label"))
        self.assert_serves(server, 2, "/labels/stable")
        move(1)
        server.await_line("moved the label 'stable' of 'm' to version 1")

    def test_odd_folders_do_not_keep_the_others_from_being_served(self):
        for name in ("m", "part-failure", "7", "a:b"):
            publish(self.folder / name / "1", "y = x + 1\n")
        (self.folder / "2024").mkdir()
        server = self.serve(self.folder)
        for name in ("m", "part-failure", "7"):
            self.assertEqual(server.ask(f"/v2/models/{name}/ready").status, 200)
        self.assertIn("refused 'a:b'", server.await_line("'a:b'"))

    def test_older_versions_are_served_by_count_or_by_label(self):
        for version in (1, 2, 3, 4):
            self.publish(version)
        (self.folder / "m/stable").symlink_to("1")
        server = self.serve(self.folder / "m", "--versions", 2)
        self.assert_serves(server, 3, "/versions/3")
        self.assert_serves(server, 1, "/labels/stable")
        self.assertEqual(server.ask("/v2/models/m").json["versions"], ["1", "3", "4"])
        (self.folder / "m/.next").symlink_to("2/")
        (self.folder / "m/.next").replace(self.folder / "m/stable")
        server.await_line("serving 'm' version 2")
        self.assert_serves(server, 2, "/labels/stable")

    def test_models_come_and_go(self):
        self.publish(1)
        server = self.serve(self.folder)
        shutil.copytree(MODEL, self.folder / "birds/000123")
        server.await_line("serving 'birds' version 123")
        self.assertEqual(server.ask("/v2/models/birds/ready").status, 200)
        shutil.rmtree(self.folder / "m/1")
        shutil.rmtree(self.folder / "birds")
        server.await_line("stopped serving 'birds'")
        self.assertEqual(server.ask("/v2/models/birds/ready").status, 404)
        self.assert_serves(server, 1)

    def test_a_version_that_could_not_take_over_is_refused_with_the_reason(self):
        self.publish(1)
        server = self.serve(self.folder)
        self.write(".rows.csv", "x\n1\n")
        sampled = self.coppice("convert", "m/1/model.formulas", "--sample", ".rows.csv", "-o", "-")
        for version, (name, text, cause) in enumerate(
            [
                ("model.formulas", "y = x +\n", "line 1"),
                ("model.formulas", "y = x + z\n", "it needs the new input 'z'"),
                ("model.formulas", "x: int64\ny = x + 1\n", "'x' is int64 [-1], but was float64"),
                ("model.formulas", "w = x\n", "it has no output 'y'"),
                ("model.formulas", "y = x\nw = x\n", "not just 'y'"),
                ("model.json", sampled.replace("AddV2", "Sub"), "it fails its stored sample"),
                ("model.json", FEATURES.read_text(), "fit"),
            ],
            start=2,
        ):
            self.publish(version, text, name)
            said = server.await_line(f"refused 'm' version {version}, still serving version 1")
            self.assertIn(cause, said)
            self.assert_serves(server, 1)
            self.assert_refused(answer_of(server, f"/versions/{version}"), 404, cause)
        self.assertEqual(states_of(server)[:2], [("1", "AVAILABLE"), ("8", "END")])
        self.assertEqual(len(server.log), 8)
        self.publish(9, sampled, "model.json")
        self.assertIn("sample verified", server.await_line("serving 'm' version 9"))

    def test_a_matrix_must_keep_the_order_of_its_features(self):
        text = LIGHTGBM.read_text()
        self.publish(1, text, "model.txt")
        server = self.serve(self.folder)
        self.publish(2, text.replace("=body_mass seen_at", "=seen_at body_mass"), "model.txt")
        self.assertIn("feature 1 of its matrix is 'seen_at'", server.await_line("version 2"))
        self.publish(3, (LIGHTGBM.parent / "xgb_binary_logistic.json").read_text(), "model.json")
        self.assertIn("serving 'm' version 3", server.await_line("version 3"))

    def test_a_half_copied_version_takes_over_once_it_is_whole(self):
        shutil.copytree(MODEL, self.folder / "m/1")
        server = self.serve(self.folder)
        shutil.copytree(MODEL, self.folder / "m/.2")
        weights = "variables/variables.data-00000-of-00001"
        (self.folder / "m/.2" / weights).write_bytes((MODEL / weights).read_bytes()[:1000])
        (self.folder / "m/.2").rename(self.folder / "m/2")
        server.await_line("refused 'm' version 2, still serving version 1")
        shutil.copy(MODEL / weights, self.folder / "m/2" / weights)
        server.await_line("serving 'm' version 2")
        self.assertEqual(states_of(server), [("2", "AVAILABLE")])

    def test_a_lone_file_is_watched_too(self):
        server = self.serve(self.write("m.formulas", "y = x + 1\n"))
        server.await_line("serving")
        self.write(".next", "y = x + 5\n").replace(self.folder / "m.formulas")
        server.await_line("serving")
        self.write("m.formulas", "y = (")
        server.await_line("still serving")
        self.assertEqual(answer_of(server).json, {"predictions": [6]})
        (status,) = server.ask("/v1/models/m").json["model_version_status"]
        self.assertEqual(status["state"], "AVAILABLE")
        self.assertIn("line 1", status["status"]["error_message"])

    def test_swaps_drop_no_request_under_load(self):
        self.publish(1)
        server = self.serve(self.folder, "--log", self.folder / ".log")
        script = self.write(".post.lua", 'wrk.method = "POST"\nwrk.body = [[{"instances": [1]}]]\n')
        line = ["wrk", "-t1", "-c8", "-d600", "--timeout", "60", "-s", script]
        with subprocess.Popen(
            [*line, f"{server.url}/v1/models/m:predict"], stdout=subprocess.PIPE, text=True
        ) as wrk:
            try:
                for version in range(2, 6):
                    self.publish(version)
                    server.await_line(f"serving 'm' version {version}")
                    counter = f'coppice_rows_total{{model="m",version="{version}"}}'
                    while server.metrics()[counter] < 20:
                        self.assertIsNone(wrk.poll())
                    self.assert_serves(server, version)
            finally:
                wrk.send_signal(2)
            report = wrk.stdout.read()
        self.assertRegex(report, r"[1-9]\d+ requests in")
        self.assertNotRegex(report, "Non-2xx|Socket errors")


class Operating(WithServer):
    def test_it_does_not_start_without_a_model_or_a_port(self):
        def message(*arguments, status=1):
            return self.coppice("serve", *arguments, status=status)

        self.assertIn("there is no file or folder", message("absent"))
        self.assertIn("holds no model", message("."))
        self.assertIn("no model to serve", message(self.write("m.cpg", "x"), "--port", 0))
        self.assertIn("--port", message(MODEL, "--port", 65536, status=2))
        server = self.serve(MODEL)
        self.assertTrue(server.url.startswith("http://127.0.0.1:"))
        self.assertIn("Address already in use", message(MODEL, "--port", server.port))

    def test_metrics_go_by_model_version_and_status(self):
        publish(self.folder / 'a"b/3', "y = x\n")
        server = self.serve(self.folder)
        for body in ({"instances": [1, 2]}, {"instances": [3]}, {}):
            server.ask("/v1/models/a%22b:predict", body)
        server.ask("/v1/models/stranger:predict", {})
        metrics = server.metrics()
        labels = r'model="a\"b",version="3"'
        for name, count in {
            f'coppice_requests_total{{{labels},status="200"}}': 2,
            f'coppice_requests_total{{{labels},status="400"}}': 1,
            'coppice_requests_total{model="",version="",status="404"}': 1,
            f'coppice_request_seconds_bucket{{{labels},le="+Inf"}}': 3,
            f"coppice_request_seconds_count{{{labels}}}": 3,
            f"coppice_rows_total{{{labels}}}": 3,
            f'coppice_loads_total{{{labels},outcome="served"}}': 1,
        }.items():
            self.assertEqual(metrics[name], count, name)
        self.assertNotIn("stranger", str(metrics))

    def test_drift_reads_the_log_as_it_reads_the_rows(self):
        def drift(rows):
            report = self.coppice("drift", MODEL, "--baseline", PENGUINS, "-i", rows, "--json")
            return json.loads(report)["columns"]

        for share, least, most in ((1, 344, 344), (0.5, 100, 244)):
            log = self.folder / str(share)
            with Server(MODEL, "--name", "m", "--log", log, "--log-share", share) as server:
                server.ask("/v1/models/m:predict", PENGUINS.read_bytes(), Content_Type="text/csv")
            rows = list(map(json.loads, (log / "m/predict.jsonl").read_text().splitlines()))
            self.assertTrue(least <= len(rows) <= most)
            self.assertEqual(
                (rows[0]["answer.classes"], rows[0]["served.version"]), (["Adelie"], "1")
            )
        self.assertEqual(drift("1/m/predict.jsonl"), drift(PENGUINS))

    def test_the_log_has_a_file_for_each_form_of_the_inputs(self):
        with Server(LIGHTGBM, "--name", "m", "--log", self.folder, "--log-share", 1) as server:
            for row in ([1, 2], {"body_mass": 3, "seen_at": 4}) * 2:
                server.ask("/v1/models/m:predict", {"instances": [row]})
        for name, key, value in (
            ("predict", "features", [1, 2]),
            ("predict_columns", "seen_at", 4),
        ):
            lines = (self.folder / f"m/{name}.jsonl").read_text().splitlines()
            self.assertEqual([json.loads(line)[key] for line in lines], [value] * 2)
