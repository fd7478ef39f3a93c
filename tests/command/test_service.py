import json
import subprocess

from support import BIN, MODEL, InFolder


class Service(InFolder):
    def publish(self, version):
        self.coppice("convert", MODEL, "-o", "model.cpg", "--meta", f"version={version}")
        return json.loads(self.coppice("inspect", "model.cpg", "--json"))["fingerprint"]

    def test_swaps_and_a_bad_file_fail_no_request(self):
        self.publish(0)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [BIN / "service", self.folder / "model.cpg"], text=True, **pipes
        ) as it:
            self.assertIn("serving", it.stderr.readline())
            for version in (1, 2):
                newest = self.publish(version)
                self.assertEqual(it.stderr.readline(), f"serving {newest}\n")
            self.write("model.cpg", "not a model")
            self.assertIn(f"still serving {newest}", it.stderr.readline())
            tallies = [line.split() for line in it.communicate()[0].splitlines()]
        self.assertEqual(it.returncode, 0)
        self.assertEqual({answer for _, answer, _ in tallies}, {"Chinstrap"})
        self.assertIn(newest, {fingerprint for fingerprint, _, _ in tallies})
