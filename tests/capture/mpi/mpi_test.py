"""An unmodified job of four ranks, under Open MPI and under MPICH."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKEIN = Path(os.environ["SKEIN_BUILD"]) / "bin/skein"
# MPI opens ports, so it gets a network of its own.
OWN_NETWORK = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
OWN_NETWORK += ['ip link set lo up && exec "$@"', "sh"]

# The doubles and the tag of what each rank sends to the next, and its communicator.
MESSAGES = [(1, 1), (2, 0), (3, 0), (4, 4), (5, 5), (5, 5)]
MESSAGES = [(*each, "world") for each in MESSAGES] + [(6, 6, "3,2,1,0")]

MPI4PY = """
from mpi4py import MPI
world = MPI.COMM_WORLD
if world.rank == 0: world.send([1, 2, 3], dest=3, tag=7)
if world.rank == 3: world.recv(source=0)
"""


class Job:
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name) / "job"
        flags = ["-g", "-O1", "-std=c++17", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
        source = Path(__file__).with_name("job.cpp")
        subprocess.run([cls.compiler, *flags, source, "-o", cls.program], check=True)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def record(self, *command, each_rank=False):
        record = [SKEIN, "record", "-o", self.folder / "job.skein", "--"]
        start = [*self.launcher, *record] if each_rank else [*record, *self.launcher]
        done = subprocess.run(
            [*OWN_NETWORK, "env", f"TMPDIR={self.folder}", *start, *command],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)

    def ask(self, command, *words):
        traces = sorted(self.folder.glob("job*.skein"))
        words = [SKEIN, command, *traces, "--no-cache", "--json", *words]
        return json.loads(
            subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout
        )

    def rows(self, query):
        return [tuple(row.values()) for row in self.ask("sql", "-q", query)]

    def links(self):
        """For each: the sender's rank and arguments, and then the receiver's."""
        found = self.rows("""
            with ends as (select id, rank from zones union all select id, rank from marks)
            select a.rank as sender,
                   (select json_group_object(key, value) from args where event_id = a.id) as sent,
                   b.rank as receiver,
                   (select json_group_object(key, value) from args where event_id = b.id) as got
            from links join ends a on a.id = from_id join ends b on b.id = to_id""")
        links = [(a, json.loads(sent), b, json.loads(got)) for a, sent, b, got in found]
        return sorted(links, key=lambda link: (link[0], link[1]["bytes"]))

    def assert_messages(self):
        expected = []
        for rank in range(4):
            for doubles, tag, name in MESSAGES:
                both, peer = (
                    {"comm": name, "bytes": 8 * doubles, "tag": tag},
                    (rank + 1) % 4,
                )
                expected.append(
                    (rank, both | {"to": peer}, peer, both | {"from": rank})
                )
        self.assertEqual(self.links(), expected)

    def test_has_exact_counts_and_bytes(self):
        self.record(self.program, "exchange")
        self.assert_messages()
        calls = dict(
            self.rows("select name, count(*) from zones where rank = 1 group by 1")
        )
        once = "Init Finalize Recv Ssend Send Recv_init Send_init Waitall Allreduce Barrier Bcast"
        once += " Reduce Allgather Gatherv Scatter Alltoall Iallreduce"
        twice = (
            "Sendrecv Startall Waitall Request_free Wait Waitany Comm_split Comm_free"
        )
        expected = dict.fromkeys(once.split(), 1) | dict.fromkeys(twice.split(), 2)
        expected |= {"Irecv": 4, "Isend": 3}
        self.assertEqual(calls, {f"MPI_{name}": n for name, n in expected.items()})

        described = self.rows("""
            select name, json_group_object(key, value) from zones join args on event_id = id
            where rank = 2 and name not like '%send%' group by id order by start_ns""")
        self.assertEqual(
            [(name, json.loads(args)) for name, args in described],
            [
                ("MPI_Allreduce", {"comm": "world", "bytes": 56}),
                ("MPI_Barrier", {"comm": "world"}),
                ("MPI_Bcast", {"comm": "0,2", "bytes": 12, "root": 2}),
                ("MPI_Reduce", {"comm": "world", "bytes": 40, "root": 2}),
                ("MPI_Allgather", {"comm": "world", "bytes": 16}),
                ("MPI_Gatherv", {"comm": "world", "bytes": 24, "root": 0}),
                ("MPI_Scatter", {"comm": "world", "bytes": 24, "root": 3}),
                ("MPI_Alltoall", {"comm": "world", "bytes": 32}),
                ("MPI_Iallreduce", {"comm": "0,2", "bytes": 36}),
            ],
        )
        self.assertEqual(
            self.rows("select count(*) from args where key = 'error'"), [(4,)]
        )
        report = self.ask("report", "--strict")
        self.assertEqual([rank["collectives"] for rank in report["ranks"]], [8] * 4)
        kinds = [finding["kind"] for finding in report["findings"]]
        self.assertFalse({"unmatched_messages", "unmatched_collectives"} & set(kinds))

    def test_links_messages_across_the_files_of_ranks(self):
        self.record(self.program, "exchange", each_rank=True)
        self.assertEqual(len(list(self.folder.glob("job.rank*.skein"))), 4)
        self.assert_messages()

    def test_names_the_straggler_and_its_function(self):
        self.record(self.program, "allreduce")
        cause = self.ask("report")["diagnosis"][0]
        self.assertEqual((cause["cause"], cause["subject"]), ("straggler", "rank 2"))
        self.assertIn("refine_mesh", cause["function"])

    def test_blames_no_rank_for_leaving_a_reduction_early(self):
        self.record(self.program, "reduce")
        ranks = self.ask("report")["ranks"]
        self.assertEqual([rank["rank"] for rank in ranks if rank["straggler"]], [2])


class OpenMpi(Job, unittest.TestCase):
    compiler = "mpicxx.openmpi"
    launcher = ("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "4")
    launcher += ("--mca", "btl", "self,vader", "--mca", "pml", "ob1")

    def test_sees_mpi4py(self):
        self.record("/usr/bin/python3", "-c", MPI4PY)
        ((sender, sent, receiver, got),) = self.links()
        self.assertEqual((sender, receiver, got["tag"]), (0, 3, 7))
        self.assertEqual(sent["bytes"], got["bytes"])


class Mpich(Job, unittest.TestCase):
    compiler = "mpicxx.mpich"
    launcher = ("mpiexec.mpich", "-hosts", "127.0.0.1", "-n", "4")


if __name__ == "__main__":
    has_both = shutil.which(OpenMpi.compiler) and shutil.which(Mpich.compiler)
    if (
        not has_both
        or subprocess.run([*OWN_NETWORK, "true"], check=False).returncode != 0
    ):
        print("It needs Open MPI, MPICH and mpi4py, and permission to make namespaces")
        sys.exit(1 if os.environ.get("CI") else 77)
    unittest.main()
