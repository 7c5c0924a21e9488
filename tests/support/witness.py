"""Lets tests in a sandbox say that they ran, and wait for a word to go on."""

import socketserver
import threading

from support.program import wait_until


class Witness(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, host="127.0.0.1"):
        self.heard = []
        self.gates = {}
        self.counted = set()
        witness = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                word = self.rfile.readline().decode().strip()
                witness.heard.append(word)
                if word in witness.gates:
                    witness.gates[word].wait()
                if word in witness.counted:
                    self.wfile.write(b"%d" % witness.heard.count(word))

        super().__init__((host, 0), Handler)
        self.host, self.port = self.server_address
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def say(self, word):
        """A shell command. `word` may hold variables."""
        script = f"exec 3<>/dev/tcp/{self.host}/{self.port}; echo $0 >&3; cat <&3"
        return f"bash -c '{script}' \"{word}\""

    def hold(self, word):
        """A shell command that says the word, and waits until it is released."""
        self.gates[word] = threading.Event()
        return self.say(word)

    def first_time_fails(self, word):
        self.counted.add(word)
        return f'test "$({self.say(word)})" -gt 1'

    def release(self, word):
        self.gates[word].set()

    def hear(self, word, times=1, seconds=60):
        wait_until(lambda: self.heard.count(word) >= times, seconds)

    def close(self):
        for gate in self.gates.values():
            gate.set()
        self.shutdown()
        self.server_close()


def listed_suite(tests, each="true", **settings):
    """A suite of t1, t2, ..., which runs the shell line `each` with the test's name in $test."""
    cases = f"""while read -r test; do {each}; echo "<testcase name='$test'/>"; done"""
    report = f"""{{ echo '<testsuite>'; {cases} <"$ASSAY_TEST_LIST"; echo '</testsuite>'; }}"""
    return {
        "name": "unit",
        "list": f"seq {tests} | sed s/^/t/",
        "command": f'{report} >"$TEST_TMPDIR/r" && mv "$TEST_TMPDIR/r" "$XML_OUTPUT_FILE"',
        **settings,
    }
