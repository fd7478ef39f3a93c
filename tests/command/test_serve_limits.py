import gzip
import json
import select
import time

from served import Answer, WithServer, post

PREDICT = "/v1/models/m:predict"
ROW = b'{"inputs": {"turns": 0, "x": [0]}}'
SCORED = {"outputs": [0]}


def looping():
    """Passes `x` through Tanh as many times as `turns` says."""
    arguments = [{"name": f"a{i}", "op": "Argument", "attrs": {"index": i}} for i in range(2)]
    one = {"dtype": "int32", "shape": [], "values": [1]}
    nodes = [*arguments, {"name": "one", "op": "Const", "attrs": {"value": one}}]
    step = [
        {"name": "left", "op": "Sub", "inputs": ["a0", "one"]},
        {"name": "next", "op": "Tanh", "inputs": ["a1"]},
    ]
    more = {"name": "more", "op": "GreaterEqual", "inputs": ["a0", "one"]}
    functions = {"body": "step", "cond": "more"}
    return {
        "inputs": {
            "turns": {"dtype": "int32", "shape": []},
            "x": {"dtype": "float32", "shape": [-1]},
        },
        "nodes": [{"name": "loop", "op": "While", "inputs": ["turns", "x"], "attrs": functions}],
        "outputs": {"y": "loop:1"},
        "functions": {
            "step": {"nodes": nodes + step, "results": ["left", "next"]},
            "more": {"nodes": [*nodes, more], "results": ["more"]},
        },
    }


def work(turns, rows):
    return json.dumps({"inputs": {"turns": turns, "x": [0] * rows}}).encode()


class Limits(WithServer):
    def start(self, *arguments):
        self.server = self.serve_graph(looping(), *arguments)

    def send(self, data=b""):
        connection = self.enterContext(self.server.connect())
        connection.sendall(data)
        return connection

    def await_connections(self, count):
        """Besides the one that asks."""
        deadline = time.monotonic() + 20
        while self.server.metrics()["coppice_connections"] != count + 1:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_hundreds_of_kept_connections_are_all_served_again_and_again(self):
        self.start()
        connections = [self.send() for _ in range(300)]
        for _ in range(2):
            for connection in connections:
                connection.sendall(post(PREDICT, ROW))
            for connection in connections:
                self.assertEqual(Answer.on(connection).json, SCORED)

    def test_a_connection_past_the_limit_is_told_so(self):
        self.start("--max-connections", 2)
        kept = [self.send(post(PREDICT, ROW)) for _ in range(2)]
        self.assertEqual([Answer.on(each).status for each in kept], [200, 200])
        self.assert_refused(self.server.ask(PREDICT, ROW), 503, "--max-connections")
        kept[0].sendall(post(PREDICT, ROW))
        self.assertEqual(Answer.on(kept[0]).json, SCORED)

    def test_a_large_body_is_refused_before_it_has_all_come(self):
        self.start("--max-body-bytes", 1000)
        head = f"POST {PREDICT} HTTP/1.1\r\nHost: x\r\n".encode()
        for rest in (
            b"Content-Length: 1001\r\n\r\n",
            b"Content-Length: 1001\r\nExpect: 100-continue\r\n\r\n",
            b"Transfer-Encoding: chunked\r\n\r\n1000\r\n" + bytes(1001),
        ):
            self.assert_refused(Answer.on(self.send(head + rest)), 413, "--max-body-bytes")
        self.assert_refused(self.server.ask(PREDICT, bytes(8 << 20)), 413, "--max-body-bytes")
        self.assertEqual(Answer.on(self.send(head + b"A: " + b"a" * 16500)).status, 431)
        self.assertEqual(
            self.server.ask(PREDICT, iter([ROW, b" " * (1000 - len(ROW))])).json, SCORED
        )

    def test_a_small_body_cannot_ask_for_much_memory(self):
        self.start("--max-run-bytes", 100_000)
        self.assert_refused(self.server.ask(PREDICT, work(1, 50_000)), 413, "max_run_bytes")
        rows = [{f"k{i}": 0 for i in range(5000)}] + [{}] * 5000
        for body in ({"instances": rows}, rows):
            self.assert_refused(self.server.ask(PREDICT, body), 413, "cells")

    def test_large_bodies_share_a_limit_that_small_ones_pass(self):
        self.start("--max-held-bytes", 150_000)
        request = post(PREDICT, ROW + b" " * 100_000)
        senders = [self.send(request[:-1]) for _ in range(2)]
        refused = select.select(senders, [], [], 60)[0][0]
        self.assert_refused(Answer.on(refused), 503, "--max-held-bytes")
        self.assertEqual(self.server.ask(PREDICT, ROW).json, SCORED)
        for sender in senders:
            sender.close()
        self.await_connections(0)
        self.assertEqual(Answer.on(self.send(request)).json, SCORED)

    def test_a_large_answer_shares_that_limit_and_its_request_no_longer_does(self):
        self.start("--max-held-bytes", 150_000)
        self.assert_refused(self.server.ask(PREDICT, work(0, 40_000)), 503, "no room for an answer")
        packed = gzip.compress(work(0, 20_000) + b" " * 200_000)
        self.assertEqual(self.server.ask(PREDICT, packed, Content_Encoding="gzip").status, 200)

    def test_a_trickle_is_cut_off_and_so_is_an_idle_connection(self):
        self.start("--timeout", 0.3, "--idle-timeout", 1)
        idle = self.send()
        for start in (f"POST {PREDICT} HTTP/1.1\r\nA: ".encode(), post(PREDICT, bytes(9000))[:100]):
            slow = self.send(start)
            while not select.select([slow], [], [], 0.02)[0]:
                slow.sendall(b"a")
            self.assert_refused(Answer.on(slow), 408, "--timeout")
        self.assertEqual(idle.recv(1), b"")

    def test_abandoned_requests_leave_nothing_behind(self):
        self.start()
        for request in (post(PREDICT, ROW), post(PREDICT, work(10, 20_000))):
            for end in (10, 50, -1, None):
                self.send(request[:end]).close()
        self.await_connections(0)

    def test_neither_slow_clients_nor_endless_work_hold_up_a_row(self):
        self.start("--threads", 1, "--timeout", 3)
        self.assertEqual(self.server.ask(PREDICT, ROW).json, SCORED)
        held = [self.send(post(PREDICT, ROW)[:-1]) for _ in range(40)]
        batches = [self.send(post(PREDICT, work(10**7, rows))) for rows in (5000, 20_000)]
        for _ in range(10):
            self.assertEqual(self.server.ask(PREDICT, ROW).json, SCORED)
            self.assertEqual(self.server.ask(PREDICT, work(300, 1)).json, SCORED)
        self.assertEqual(select.select([*batches, *held], [], [], 0)[0], [])
        self.assert_refused(Answer.on(batches[0]), 503, "deadline")

    def test_a_row_that_outlasts_its_turn_on_the_loop_is_finished_elsewhere(self):
        self.start()
        for turns in (0, 20_000, 20_000, 0):
            self.assertEqual(self.server.ask(PREDICT, work(turns, 1)).json, SCORED)

    def test_sigterm_finishes_what_has_begun(self):
        self.start()
        request = post(PREDICT, ROW)
        begun, idle = self.send(request[:-1]), self.send()
        self.await_connections(2)
        self.server.process.terminate()
        self.server.await_line("stopping")
        time.sleep(0.5)
        begun.sendall(request[-1:])
        self.assertEqual(Answer.on(begun).json, SCORED)
        self.assertEqual(idle.recv(1), b"")
        self.server.stop()
